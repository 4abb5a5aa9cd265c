"""MEMORY.md, CLAUDE.md, AGENTS.md and Cursor rules."""

from review.importers.markdown.importing import import_markdown

__all__ = ["import_markdown"]

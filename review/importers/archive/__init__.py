"""The JSON Lines file that moves a store."""

from review.importers.archive.importing import import_archive

__all__ = ["import_archive"]

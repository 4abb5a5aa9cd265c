"""DSH's session logs."""

from review.importers.dsh.importing import import_dsh

__all__ = ["import_dsh"]

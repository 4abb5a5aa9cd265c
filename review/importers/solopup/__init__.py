"""The stores of the JavaScript SoloPup Memory."""

from review.importers.solopup.importing import import_solopup

__all__ = ["import_solopup"]

"""How new words relate to the memories in force, judged without a language model."""

from review.local.relating.changes import find_change
from review.local.relating.verdicts import Relation, relate

__all__ = ["Relation", "find_change", "relate"]

from django.db import models
from django.db.models import Q


class Vector(models.Model):
    """The vectors of one message's or revision's passages. They can always be made again from the text."""

    source = models.OneToOneField("ledger.Source", models.CASCADE, null=True, related_name="+")
    revision = models.OneToOneField("memory.Revision", models.CASCADE, null=True, related_name="+")
    model = models.CharField(max_length=40)  # the embedding model's identity
    digest = models.CharField(max_length=32)  # of the text, which forgetting and erasure can change
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(source__isnull=True) ^ Q(revision__isnull=True), name="vector_has_one_owner"
            )
        ]

    def __str__(self) -> str:
        return f"{self.model} {self.digest}"

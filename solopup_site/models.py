"""The machines that use this store. These rows live in the control database."""

from django.db import models
from django.db.models import Q
from django.utils.timezone import now


class Device(models.Model):
    """Another machine's access to the API. Its name also tells its folders from those of other machines."""

    name = models.CharField(max_length=100, unique=True)
    token_hash = models.CharField(max_length=64, unique=True)
    added_at = models.DateTimeField(default=now)
    seen_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


class FirstMachine(models.Model):
    """The machine whose folders a shared database saw first. They carry no device name, as on SQLite."""

    name = models.CharField(max_length=100)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_first_machine")]

    def __str__(self) -> str:
        return self.name

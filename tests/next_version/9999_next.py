"""Stands for a later release's migration: it changes the schema and the data."""

import pkgutil

from django.db import migrations, models
from django.db.models.functions import Upper

from ledger import migrations as released


def shout(apps, editor):
    apps.get_model("ledger", "Project").objects.using(editor.connection.alias).update(name=Upper("name"))


class Migration(migrations.Migration):
    dependencies = [("ledger", max(module.name for module in pkgutil.iter_modules(released.__path__[:1])))]
    operations = [migrations.AddField("source", "mood", models.TextField(null=True)), migrations.RunPython(shout)]

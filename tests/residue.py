"""Looks for words in everything that the product keeps."""

import json
import shutil
from pathlib import Path

from django.apps import apps
from django.conf import settings


def search_files(home, words):
    """The files and names under the folder that hold the words, as UTF-8 or as JSON escapes."""
    forms = {words.encode(), json.dumps(words)[1:-1].encode()}
    return sorted(
        str(path.relative_to(home))
        for path in Path(home).rglob("*")
        if words in path.name or (path.is_file() and any(form in path.read_bytes() for form in forms))
    )


def search_rows(words):
    return sorted(model.__name__ for model in apps.get_models() if words in str(list(model.objects.values_list())))


def find_residue(words):
    return search_rows(words) + search_files(settings.SOLOPUP_HOME, words)


def clear_copies():
    """Tests share one data folder, and the database fixture empties only its tables."""
    (settings.SOLOPUP_HOME / "service.log").unlink(missing_ok=True)
    for name in "backups", "mirror":
        shutil.rmtree(settings.SOLOPUP_HOME / name, ignore_errors=True)

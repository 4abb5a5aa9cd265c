import os

import pytest

from memory.recall import embedding


def load_real_model(settings):
    """Downloaded to the usual cache on the first run. Offline, its tests are skipped, but never in CI."""
    settings.SOLOPUP_EMBEDDING = "auto"
    if not embedding.load():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(embedding.describe())
    return embedding.get_model()

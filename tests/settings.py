"""The product's settings on a scratch data folder, so that no test or type check touches a real one."""

import atexit
import os
import shutil
import tempfile
from uuid import uuid4

for name in [name for name in os.environ if name.startswith("SOLOPUP_")]:
    if not name.startswith("SOLOPUP_TEST_") and name != "SOLOPUP_MODEL_CACHE":
        del os.environ[name]
os.environ["SOLOPUP_HOME"] = tempfile.mkdtemp(prefix="solopup-test-")
os.environ["SOLOPUP_EMBEDDING"] = "off"
if url := os.environ.get("SOLOPUP_TEST_DATABASE_URL"):
    os.environ["SOLOPUP_DATABASE_URL"] = url
atexit.register(shutil.rmtree, os.environ["SOLOPUP_HOME"], ignore_errors=True)

from solopup_site.settings import *  # noqa: E402, F403
from solopup_site.settings import DATABASES  # noqa: E402

for database in DATABASES.values():
    # On SQLite, files and not memory: locking and real commits are part of what is tested.
    database["TEST"] = {"NAME": database["NAME"], "DEPENDENCIES": []}
    if url:
        # Django's runner wants a database for each alias. `tests.service` runs on the product's own schemas.
        database["TEST"]["NAME"] = f"test_{uuid4().hex}"
        database["OPTIONS"]["options"] += " -c search_path=public"

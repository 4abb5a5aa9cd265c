"""The product's settings on a scratch data folder, so that no test or type check touches a real one."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("SOLOPUP_")]:
    if not name.startswith("SOLOPUP_TEST_") and name != "SOLOPUP_MODEL_CACHE":
        del os.environ[name]
os.environ["SOLOPUP_HOME"] = tempfile.mkdtemp(prefix="solopup-test-")
os.environ["SOLOPUP_EMBEDDING"] = "off"
atexit.register(shutil.rmtree, os.environ["SOLOPUP_HOME"], ignore_errors=True)

from solopup_site.settings import *  # noqa: E402, F403
from solopup_site.settings import DATABASES  # noqa: E402

# Files, not memory: locking and real commits are part of what is tested.
for database in DATABASES.values():
    database["TEST"] = {"NAME": database["NAME"], "DEPENDENCIES": []}

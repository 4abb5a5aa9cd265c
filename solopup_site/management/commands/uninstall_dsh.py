from typing import Any

from django.conf import settings

from solopup_site import dsh_install
from solopup_site.management import base


class Command(base.Command):
    needs_store = False

    def handle(self, *args: Any, **options: Any) -> None:
        dsh_home = dsh_install.find_dsh_home()
        if dsh_install.uninstall_plugin(dsh_home=dsh_home):
            self.print(f"The plugin is removed. Restart DSH to unload it. Your data stays in {settings.SOLOPUP_HOME}.")
        else:
            self.print(f"There is no plugin row in {dsh_home / dsh_install.PATCH_NAME}.")
        for profile, package in dsh_install.find_added_copies(dsh_home):
            self.print(f"DSH has a copy of its own. Remove it with: dsh plugin --profile {profile} remove {package}")

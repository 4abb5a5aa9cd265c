from typing import Any

from solopup_site.management import base
from solopup_site.tools.catalogue import PLUGIN_COPY, render_catalogue


class Command(base.Command):
    help = "Generate the plugin's copy of the tool schemas"
    needs_store = False

    def handle(self, *args: Any, **options: Any) -> None:
        PLUGIN_COPY.write_text(render_catalogue(), encoding="utf-8", newline="\n")

import time
from typing import Any

from solopup_site import serving
from solopup_site.locking import hold_node
from solopup_site.management import base
from solopup_site.queue import check_queue
from solopup_site.startup import open_store


class Command(base.Command):
    needs_store = False  # opened once no restore can be running

    def handle(self, *args: Any, **options: Any) -> None:
        serving.stop_on_signals()
        with hold_node("worker"):
            check_queue()
            open_store()
            with serving.run_worker():
                self.print("The SoloPup Memory worker is running (Ctrl+C stops it)")
                self.stdout.flush()
                while True:
                    time.sleep(60)

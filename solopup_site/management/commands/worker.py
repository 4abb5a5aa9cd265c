import time
from typing import Any

from solopup_site import serving
from solopup_site.locking import hold_node
from solopup_site.management import base
from solopup_site.queue import check_queue


class Command(base.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        serving.stop_on_signals()
        with hold_node("worker"):
            check_queue()
            with serving.run_worker():
                self.print("The SoloPup Memory worker is running (Ctrl+C stops it)")
                self.stdout.flush()
                while True:
                    time.sleep(60)

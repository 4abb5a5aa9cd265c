"""`solopup demo`. It chooses its folder before Django's settings load, as they create the data folder."""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack

from solopup_site.cli import COMMANDS


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="solopup demo", description=COMMANDS["demo"])
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--print", action="store_true", help="print the sign-in link, and open no browser")
    options = parser.parse_args(arguments)
    # The user's settings could name their real database, queue or model endpoint.
    for name in [name for name in os.environ if name.startswith("SOLOPUP_")]:
        if name not in ("SOLOPUP_TIME_ZONE", "SOLOPUP_EMBEDDING", "SOLOPUP_MODEL_CACHE"):
            del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="solopup-demo-", ignore_cleanup_errors=True) as home:
        os.environ.update(SOLOPUP_HOME=home, DJANGO_SETTINGS_MODULE="solopup_site.settings")
        serve_demo(port=options.port, browse=not options.print)


def serve_demo(*, port: int, browse: bool) -> None:
    import django

    django.setup()

    from django.conf import settings

    settings.SOLOPUP_DEMO = True
    settings.SESSION_COOKIE_NAME += "_demo"  # cookies ignore the port, and the real admin may be open too
    # `solopup open` cannot find this store, so its one link has to last. Sesame reads these on import.
    settings.SESAME_ONE_TIME, settings.SESAME_MAX_AGE = False, 24 * 3600

    from django.db import connections

    from ledger.errors import Refused
    from memory.recall import embedding, indexer
    from solopup_site import serving
    from solopup_site.admin.access import open_in_browser, sign_in_link
    from solopup_site.demo.playing import play_story
    from solopup_site.operations.backing_up import back_up
    from solopup_site.startup import open_store

    serving.stop_on_signals()
    with ExitStack() as running:
        running.callback(connections.close_all)
        try:
            listener = running.enter_context(serving.listen("127.0.0.1", port))
        except Refused as refusal:
            sys.exit(str(refusal))
        print("Playing a month of invented conversations...", flush=True)
        open_store()
        play_story()
        back_up()
        link = sign_in_link(serving.address_of(listener))
        print(f"The demo is ready. Ctrl+C stops it and deletes it.\n  {link}", flush=True)
        if browse:
            open_in_browser(link)
        if not embedding.load(download=False):
            settings.SOLOPUP_EMBEDDING = "off"  # or the indexer would download the model
        indexer.start()
        running.callback(indexer.stop)
        serving.serve(listener)

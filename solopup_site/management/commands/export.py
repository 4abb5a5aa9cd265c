import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import mkstemp
from typing import Any

from ledger.errors import Refused
from review.importers.archive.exporting import write_archive
from review.importers.archive.importing import read_version
from solopup_site.home import expand
from solopup_site.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--to", type=Path, metavar="FILE", help="the file to write (default: standard output)")

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["to"]:
            write_archive(sys.stdout.buffer)
            return
        path = expand(options["to"]).resolve()
        if not path.parent.is_dir():
            raise Refused(f"{path.parent} is not a folder.")
        if path.exists() and not (path.is_file() and (not path.stat().st_size or read_version(path))):
            raise Refused(f"{path} exists and is not an archive. Name a new file.")
        handle, draft = mkstemp(dir=path.parent, prefix=f".{path.name}.")  # readable by its owner only
        try:
            with os.fdopen(handle, "wb") as file:
                count = write_archive(file)
                file.flush()
                os.fsync(handle)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
        self.print(f"Wrote {count} records to {path}. It is not encrypted, and holds private memories too.")

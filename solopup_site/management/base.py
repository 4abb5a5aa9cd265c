"""What our commands have in common."""

import json
import re
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.serializers.json import DjangoJSONEncoder
from django.db import DatabaseError
from django.db.models import Q

from ledger.changes import latest_change
from ledger.errors import Refused
from ledger.folders import Folder
from ledger.masking import clean_text
from memory.mirror import refresh_mirror_quietly
from memory.models import Memory
from memory.queries import pick_memory
from solopup_site.cli import COMMANDS
from solopup_site.devices import locate_here
from solopup_site.home import expand
from solopup_site.startup import open_store

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Command(BaseCommand):
    """Expected failures print one sentence, not a traceback."""

    requires_system_checks = []
    needs_store = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        name = subcommand.replace("_", "-")
        self.help = self.help or COMMANDS[name]
        return super().create_parser(prog_name, name, **kwargs)

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        kwargs["help"] = SUPPRESS
        parser.add_argument(*args, **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with self.use_store() if self.needs_store else nullcontext():
                return super().execute(*args, **options)
        except (Refused, OSError, DatabaseError, UnicodeError) as error:
            raise CommandError(error) from error

    @contextmanager
    def use_store(self) -> Iterator[None]:
        open_store()
        before = latest_change()
        yield
        # There may be no service to keep the mirror current.
        if latest_change() != before and (problem := refresh_mirror_quietly()):
            self.stderr.write(problem)

    def print(self, text: str = "") -> None:
        """Stored text must not be able to steer the terminal."""
        self.stdout.write(CONTROLS.sub("\ufffd", text))

    def print_json(self, data: Any) -> None:
        self.stdout.write(json.dumps(data, cls=DjangoJSONEncoder, indent=2, ensure_ascii=False))


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_memory_argument(parser: ArgumentParser) -> None:
    parser.add_argument("memory", help="a memory's id, or words that only it holds")


def find_memory(wanted: str, *, forgotten: bool = False) -> Memory:
    """Among those that are forgotten, or among the others, first."""
    gone = Q(state=Memory.State.FORGOTTEN)
    groups = [Memory.objects.filter(gone if forgotten else ~gone), Memory.objects.all()] if wanted.strip() else []
    if not (memory := next(filter(None, (pick_memory(group, clean_text(wanted)) for group in groups)), None)):
        raise Refused("No memory has this id or holds these words. `solopup search --all` gives ids.")
    return memory


def locate(path: str | Path) -> Folder:
    folder = expand(path)
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder.")
    return locate_here(str(folder))

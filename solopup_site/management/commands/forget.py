from argparse import ArgumentParser
from typing import Any

from memory.forgetting import bring_back_memory, forget_memory
from solopup_site.management import base


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_memory_argument(parser)
        parser.add_argument("--undo", action="store_true", help="bring a forgotten memory back")

    def handle(self, *args: Any, **options: Any) -> None:
        memory = base.find_memory(options["memory"], forgotten=options["undo"])
        text = memory.value.public_text
        if options["undo"]:
            bring_back_memory(memory, actor="owner")
            self.print(f"Brought back: {text}")
        else:
            forget_memory(memory, actor="owner")
            self.print(f"Forgotten: {text}")
            self.print(
                f"`solopup forget --undo {memory.uid}` brings it back; `solopup erase {memory.uid}` removes the text."
            )

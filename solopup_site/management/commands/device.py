from argparse import ArgumentParser
from typing import Any

from solopup_site.devices import add_device, revoke_device
from solopup_site.management import base
from solopup_site.management.showing import show_time
from solopup_site.models import Device


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("add", help="print a new token for a machine").add_argument("name")
        actions.add_parser("revoke", help="refuse a machine's token from now on").add_argument("name")
        base.add_json_option(actions.add_parser("list", help="show the machines and when each was last seen"))

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "add":
            self.print(add_device(options["name"]))
            # Not on stdout, so that `> FILE` saves the token alone.
            self.stderr.write("The token is shown only once. Save it in a file on that machine.", style_func=str)
        elif options["action"] == "revoke":
            revoke_device(options["name"])
            self.print(f"Revoked {options['name']}. What was said there stays.")
        else:
            self.show(list(Device.objects.order_by("name")), as_json=options["json"])

    def show(self, devices: list[Device], *, as_json: bool) -> None:
        if as_json:
            self.print_json(
                [
                    {"name": d.name, "addedAt": d.added_at, "seenAt": d.seen_at, "revokedAt": d.revoked_at}
                    for d in devices
                ]
            )
            return
        for device in devices:
            state = (
                f"revoked {show_time(device.revoked_at)}"
                if device.revoked_at
                else f"last seen {show_time(device.seen_at)}"
            )
            self.print(f"{device.name:<24} {state}")
        if not devices:
            self.print("No devices. `solopup device add NAME` makes a token for one.")

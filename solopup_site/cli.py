"""The `solopup` script: hands a command to Django, or runs it directly where start-up time counts."""

import io
import os
import sys
from importlib import import_module

COMMANDS = {
    "serve": "Run the memory service",
    "install-dsh": "Add the plugin to DeepSeek Harness",
    "uninstall-dsh": "Remove the plugin and keep the data",
    "open": "Open the admin in your browser, signed in",
    "demo": "Look around an invented store",
    "status": "Show what is stored and whether all is well",
    "search": "Search memories, their history or what you said",
    "why": "Show the words, review and history behind a memory",
    "forget": "Stop using a memory, or bring it back",
    "erase": "Remove text for good",
    "backup": "Create, verify or restore a snapshot, or repair the data folder",
    "import": "Bring in Markdown rules, DSH logs, an old store or an archive",
    "export": "Write everything to one archive file",
    "device": "Add, list or revoke the tokens of other machines",
    "changepassword": "Set a password for the admin: solopup changepassword owner",
    "worker": "Run background jobs without the web server",
    "mcp": "Offer the memory tools to an MCP client over stdio",
    "hook": "Pass a Claude Code prompt in and its briefing out",
}
# Django's other commands are left out: `flush` or `loaddata` would go around barriers and the audit trail.
FOR_DEVELOPERS = {
    *("check", "compilemessages", "makemessages", "makemigrations", "shell", "showmigrations"),
    *("help", "write_tools"),
}
WITHOUT_DJANGO = {
    "hook": "solopup_site.clients.hook",
    "mcp": "solopup_site.clients.mcp_bridge",
    "demo": "solopup_site.demo.command",
}


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in WITHOUT_DJANGO:
        import_module(WITHOUT_DJANGO[name]).main(arguments)
    elif name in ("-h", "--help", "help") and not arguments:
        rows = "".join(f"  {command:<15}{summary}\n" for command, summary in COMMANDS.items())
        print(f"usage: solopup COMMAND [--help]\n\n{rows}", end="")
    elif name == "--version":
        from importlib.metadata import version

        print(version("solopup-memory"))
    elif name.replace("_", "-") in COMMANDS or name in FOR_DEVELOPERS:
        run_django(name.replace("-", "_"), arguments)
    else:
        sys.exit(f"solopup has no command {name!r}. `solopup --help` lists them.")


def run_django(name: str, arguments: list[str]) -> None:
    import argparse

    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from solopup_site.environment import load_settings
    from solopup_site.home import find_home

    # The data folder must be known before the settings load.
    early = argparse.ArgumentParser(prog="solopup", add_help=False, allow_abbrev=False)
    early.add_argument("--root")
    early.add_argument("--idle-exit")
    given = early.parse_known_args(arguments)[0]
    if given.root:
        os.environ["SOLOPUP_HOME"] = given.root
    # Not setdefault: users run us inside Django projects of their own.
    os.environ["DJANGO_SETTINGS_MODULE"] = "solopup_site.settings"
    os.umask(0o077)
    try:
        load_settings(find_home(), inherit=name != "serve" or bool(given.idle_exit))
        import_module("solopup_site.settings")
    except (ImproperlyConfigured, OSError, ValueError) as error:
        sys.exit(f"solopup cannot start: {error}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # a pipe on Windows would not take Chinese
    try:
        execute_from_command_line(["solopup", name, *arguments])
    except KeyboardInterrupt:
        sys.exit(130)

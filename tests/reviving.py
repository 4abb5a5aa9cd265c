"""A real `solopup serve` that is back soon after `kill -9`: each life is forked from a process that has the imports."""

import subprocess
import sys

from tests.service import Service

SUPERVISOR = """
import os, signal, sys, django
django.setup()
import solopup_site.urls, solopup_site.management.commands.serve
from solopup_site.cli import main
while child := os.fork():
    order = sys.stdin.readline()
    os.kill(child, signal.SIGKILL if order else signal.SIGTERM)
    os.waitpid(child, 0)
    if not order:
        sys.exit()
main()
"""


class Reviving(Service):
    def launch(self, *arguments):
        command = [sys.executable, "-P", "-c", SUPERVISOR, *arguments]
        env = self.env | {"DJANGO_SETTINGS_MODULE": "solopup_site.settings"}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=log, stderr=log, bufsize=0)
        return self

    def kill(self):
        """Returns once the next life answers."""
        (self.home / "service.json").unlink()
        self.process.stdin.write(b"kill\n")
        self.wait_for_address()

    def stop(self):
        self.process.stdin.close()
        self.process.wait(60)

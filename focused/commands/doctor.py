"""`scrapy doctor`: a short report on the install."""

from argparse import Namespace

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[options]"

    def short_desc(self) -> str:
        return "Check the install, model, browser, GeoIP database, proxy, Redis and search providers"

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.api.doctor import examine

        if args:
            raise Mistake("doctor takes no arguments; give settings with -s NAME=value")
        for subject, state, detail in examine(self.config):
            print(f"{state:<5} {subject:<10} {detail}", flush=True)
            if state == "FAIL":
                self.exitcode = 1

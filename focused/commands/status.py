import json
from argparse import ArgumentParser, Namespace

from focused.api.cli import BaseCommand
from focused.core.terminal import printable


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[folder] [--json]"

    def short_desc(self) -> str:
        return "Show how a crawl stands (by default the latest)"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.reports.status import status_lines
        from focused.reports.workers import read_any_status

        status = read_any_status(self.folder(args))
        print(json.dumps(status.as_json()) if opts.json else "\n".join(map(printable, status_lines(status))))

from argparse import Namespace

from focused.api.cli import BaseCommand
from focused.core.terminal import printable


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[folder]"

    def short_desc(self) -> str:
        return "Write a crawl's report.html anew, also while it runs"

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.reports.page import write_report

        print(printable(str(write_report(self.folder(args)))))

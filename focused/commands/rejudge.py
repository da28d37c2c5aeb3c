from argparse import ArgumentParser, Namespace

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake
from focused.core.terminal import printable


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[folder] [--topic TOPIC] [-s NAME=VALUE] [--preview | --undo]"

    def short_desc(self) -> str:
        return "Read and judge every fetched page again, with no request"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--topic", help="other words, a topic's name, or a topic file")
        parser.add_argument("--keep-marks", action="store_true", help="the marks hold for the new topic too")
        parser.add_argument("--preview", action="store_true", help="show what would come and go, and change nothing")
        parser.add_argument("--undo", action="store_true", help="take the last rejudge back")
        parser.add_argument("--all", action="store_true", help="list every page that came or went")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.corpus.rejudge import rejudge, undo_rejudge
        from focused.reports.page import write_report
        from focused.reports.revisions import change_lines

        folder = self.folder(args)
        if opts.undo and (opts.topic is not None or opts.preview):
            raise Mistake("--undo takes the last rejudge back as it was, and goes with no --topic or --preview")
        if opts.undo:
            change = undo_rejudge(folder)
        else:
            change = rejudge(folder, self.config, opts.topic, opts.preview, opts.keep_marks)
        if not opts.preview:
            write_report(folder)
        print("\n".join(map(printable, change_lines(change, opts.preview, opts.all))))
        if not (opts.preview or opts.undo):
            print(printable(f"To take this back: scrapy rejudge {folder} --undo"))

from argparse import ArgumentParser, Namespace

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake
from focused.core.terminal import printable
from focused.core.userfiles import user_path


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[folder] [its copies from other machines ...] [--forget]"

    def short_desc(self) -> str:
        return "Join the workers' files of a shared crawl into an ordinary crawl folder"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--forget", action="store_true", help="then delete the crawl from Redis")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.reports.page import write_report
        from focused.reports.status import read_status
        from focused.storage.workers.merging import merge

        if unknown := [word for word in args if word.startswith("-")]:
            raise Mistake(f"unknown option {unknown[0]}")
        folder, others = self.folder(args[:1]), [user_path(word) for word in args[1:]]
        workers = merge(folder, others, self.config.redis_url, opts.forget)
        write_report(folder)
        tally = read_status(folder).tally
        figures = f"{tally.pages:,} pages, {tally.kept:,} kept, {tally.waiting:,} links waiting"
        print(printable(f"Merged {workers} worker{'s' * (workers != 1)} into {folder}: {figures}."))

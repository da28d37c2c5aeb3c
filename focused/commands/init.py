from argparse import Namespace
from pathlib import Path

from focused.api.cli import BaseCommand
from focused.core.errors import Mistake
from focused.core.terminal import printable
from focused.core.userfiles import user_path


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[folder]"

    def short_desc(self) -> str:
        return "Write a scrapy.cfg and a settings.py here, so that `scrapy` works as `focused` does"

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.api.project import write_project

        if args[1:] or "".join(args).startswith("-"):
            raise Mistake(f"unexpected {args[-1]!r}; name one folder, or none")
        folder = user_path(Path(*args))
        written = write_project(folder)
        print(printable(f"Wrote {' and '.join(map(str, written))}." if written else f"{folder} is set up already."))
        print('Tune settings.py, then run there: scrapy crawl shark -a topic="coral reefs"')

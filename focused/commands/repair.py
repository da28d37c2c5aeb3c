from argparse import Namespace

from focused.api.cli import BaseCommand
from focused.core.terminal import printable


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[FOLDER]"

    def short_desc(self) -> str:
        return "Make a crawl's folder whole again after its files were edited, cut or lost"

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.storage.repair import repair

        folder = self.folder(args)
        for line in repair(folder) or [f"The files in {folder} are as the crawl left them."]:
            print(printable(line))

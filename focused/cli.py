"""What the commands share: mistakes become one line and an exit status."""

import sys
from argparse import Namespace
from typing import Any

from scrapy.commands import ScrapyCommand
from scrapy.settings import BaseSettings

from focused.config import read_config
from focused.errors import Failure, Mistake
from focused.terminal import printable


class BaseCommand(ScrapyCommand):
    """Subclasses write `execute`."""

    requires_crawler_process = False

    @property
    def config(self) -> dict[str, Any]:
        """The checked FOCUSED_* settings."""
        return read_config(self.settings or BaseSettings())

    def execute(self, args: list[str], opts: Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: Namespace) -> None:
        try:
            self.execute(args, opts)
        except (Mistake, Failure, OSError) as error:
            print(f"error: {printable(str(error))}", file=sys.stderr)
            self.exitcode = 2 if isinstance(error, Mistake) else 1

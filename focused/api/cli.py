"""What the commands share: mistakes become one line and an exit status."""

import io
import logging
import os
import sqlite3
import sys
from argparse import Namespace
from pathlib import Path

from scrapy.commands import ScrapyCommand

from focused.core.config import Config, read_config
from focused.core.errors import Failure, Mistake, describe
from focused.core.terminal import printable


class BaseCommand(ScrapyCommand):
    """Subclasses write `execute`."""

    requires_crawler_process = False

    @property
    def config(self) -> Config:
        return read_config(self.settings or {})

    def folder(self, args: list[str]) -> Path:
        """The crawl that the one word left in `args` names, or else the latest."""
        from focused.storage.reader import find_folder

        for word in args:
            if word.startswith("-"):
                raise Mistake(f"unknown option {word}")
        if len(args) > 1:
            raise Mistake(f"unexpected {args[1]!r}; name one crawl's folder")
        return find_folder(args[0] if args else None, self.config.crawls_dir)

    def folders(self, args: list[str]) -> list[Path]:
        """The crawls that `args` name, each checked to open."""
        from focused.storage.database import open_database

        folders = [self.folder([word]).resolve() for word in args]
        for folder in folders:
            open_database(folder).close()
        return folders

    def execute(self, args: list[str], opts: Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: Namespace) -> None:
        logging.basicConfig(format="warning: %(message)s")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # titles come in every script, and not every output is UTF-8
        try:
            self.execute(args, opts)
        except BrokenPipeError:  # whoever reads our output, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            self.exitcode = 130
        except (Mistake, Failure, OSError, sqlite3.Error) as error:
            print(f"error: {printable(describe(error))}", file=sys.stderr)
            self.exitcode = 2 if isinstance(error, Mistake) else 1

"""What all requests share, and who is making this one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from flask import abort, current_app, g

from focused.core.config import Config
from focused.core.userfiles import user_path
from focused.search.accounts import Accounts, User
from focused.search.engine import SearchEngine
from focused.search.log import QueryLog
from focused.search.users import UserDatabase
from focused.storage.reader import crawl_folders
from focused.ui.attempts import Attempts
from focused.ui.exposure import Exposure
from focused.ui.live import LiveSearches
from focused.ui.runner import Runner
from focused.ui.trainer import Trainer


class Site:
    def __init__(self, config: Config, exposure: Exposure, more_folders: Sequence[Path] = ()) -> None:
        self.exposure, self.engine, self._more_folders = exposure, SearchEngine(config), more_folders
        self.config = self.engine.config
        self.root = user_path(self.config.crawls_dir)
        self.user_db = UserDatabase(self.root)
        self.accounts, self.secret, self.attempts = Accounts(self.user_db), self.user_db.secret(), Attempts()
        self.live_searches = LiveSearches(self.engine)
        self.runner, self.trainer = Runner(self.root, config), Trainer(self.config)

    def folders(self) -> dict[str, Path]:
        """The crawls by name. A page can pick among these, and can name no other path."""
        return {folder.name: folder for folder in (*crawl_folders(self.root), *self._more_folders)}

    def close(self) -> None:
        self.live_searches.close()
        self.runner.close()
        self.trainer.close()
        self.engine.library.close()
        self.user_db.close()


@dataclass
class Visitor:
    user: User | None
    log: QueryLog  # the user's, or else this browser's
    may_crawl: bool  # and mark pages


def site() -> Site:
    return cast(Site, current_app.extensions["focused"])


def visitor() -> Visitor:
    return cast(Visitor, g.visitor)


def folder_named(name: str) -> Path:
    return site().folders().get(name) or site().runner.folder(name) or abort(404, "There is no crawl of that name.")

"""What all requests share, and who is making this one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from flask import current_app, g

from focused.core.config import Config
from focused.operations.crawl import CrawlView
from focused.operations.workspace import Workspace
from focused.search.accounts import Accounts, User
from focused.search.log import QueryLog
from focused.search.users import UserDatabase
from focused.ui.attempts import Attempts
from focused.ui.exposure import Exposure
from focused.ui.live import LiveSearches
from focused.ui.trainer import Trainer

WAIT = 2.0  # seconds for which a request waits for slow work; the page then says so, and asks again


class Site:
    def __init__(self, config: Config, exposure: Exposure, more_folders: Sequence[Path] = ()) -> None:
        self.config, self.exposure, self.workspace = config, exposure, Workspace(config, more_folders, WAIT)
        self.engine, self.runner = self.workspace.engine, self.workspace.runner
        self.user_db = UserDatabase(self.workspace.root)
        self.accounts, self.secret, self.attempts = Accounts(self.user_db), self.user_db.secret(), Attempts()
        self.live_searches, self.trainer = LiveSearches(self.engine), Trainer(config)

    def close(self) -> None:
        self.live_searches.close()
        self.trainer.close()
        self.workspace.close()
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


def crawl_named(name: str) -> CrawlView:
    return site().workspace.crawl(name)

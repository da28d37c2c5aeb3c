"""The user's word against the crawler's guesses (FOCUSED_OVERRULE) and its judgement of relevance (FOCUSED_KEEP)."""

import re

from focused.core.config import Config
from focused.core.reasons import WALLS, Reason


class Overrules:
    def __init__(self, config: Config) -> None:
        self._kept = [re.compile(pattern) for pattern in config.keep]
        self.keeps_any = bool(config.keep)
        self._rules: list[tuple[set[str], re.Pattern[str]]] = []
        for name, _, pattern in (rule.partition(":") for rule in config.overrule):
            self._rules.append(({*WALLS} if name == "wall" else {name}, re.compile(pattern)))

    def allows(self, reason: Reason, url: str) -> bool:
        """Whether this guess is not to be made of this URL."""
        return any(reason in reasons and pattern.search(url) for reasons, pattern in self._rules)

    def keeps(self, url: str) -> bool:
        """Whether the page is kept whatever its relevance."""
        return any(pattern.search(url) for pattern in self._kept)

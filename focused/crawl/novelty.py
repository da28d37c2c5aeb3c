"""Whether a page says anything that the pages like it have not said."""

import math
import re
from collections.abc import Iterable
from operator import itemgetter

from focused.documents.figures import COUNTER, DATE
from focused.documents.stamps import without_ids

PLENTY = 2000  # characters on unseen lines, which are news without a closer look
SENTENCE = 12  # words; a shorter line is a label, which is new only by a new word
LINES_PER_PAGE = 300  # that are remembered
CAPACITY = 4000  # hashes

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD = re.compile(r"[^\W\d_]+")
_PLACE_IN_A_LIST = re.compile(
    r"\(\d+\)|\b(?:week|page|showing) [\d\W]+(?:of \d+)?|[\d,.]+ (?:results?|items?|products?)"
)
_MONTH_GRID = {str(day) for day in range(1, 29)}


class Memory:
    """What the latest pages said, as hashes."""

    def __init__(self, pages: int) -> None:
        self.pages, self._page = pages, 0
        self._said: dict[int, int] = {}  # each with the number of the page that last said it
        self._figures: list[str] = []  # of the last page
        self._sentences: list[list[str]] = []  # likewise, less their figures

    def has_news(self, url: str, text: str, is_series: bool) -> bool:
        """Dates and the numbers in the page's own URL are no news: an endless calendar has those.

        In a series, such as a page a day, any figure that differs from the last page's is news, if the sentences
        are the same. Old sentences in another order are only a list that is sorted anew.
        """
        lines = text.split("\n")
        said = set(map(hash, lines[:LINES_PER_PAGE]))
        unseen_hashes = self._unseen(map(hash, lines))
        unseen = [line for line in lines if hash(line) in unseen_hashes]
        if sum(map(len, unseen)) > PLENTY:
            self._remember(said)
            return True
        echoes = {str(int(number[-18:]) + step) for number in re.findall(r"\d+", url) for step in (-1, 0, 1)}
        content: set[str] = set()
        for line in map(_without_noise, unseen):
            words = _WORD.findall(line)
            content.update([" ".join(words)] if len(words) >= SENTENCE else words)
        whole = _without_noise(text) if len(text) < 2 * PLENTY else ""
        figures = self._figures_in(whole, unseen, echoes)
        hashes = {hash((each,)) for each in (*content, *figures)}
        wordings = map(_WORD.findall, whole.split("\n"))
        sentences = [words for words in wordings if len(words) >= SENTENCE]
        is_next = is_series and sentences == self._sentences
        news = bool(self._unseen(hashes)) or (is_next and bool(figures) and figures != self._figures)
        self._figures, self._sentences = figures, sentences
        self._remember(said | hashes)
        return news

    def _unseen(self, hashes: Iterable[int]) -> set[int]:
        return {each for each in hashes if self._said.get(each, -math.inf) < self._page - self.pages}

    def _remember(self, hashes: set[int]) -> None:
        self._said |= dict.fromkeys(hashes, self._page)
        self._page += 1
        if len(self._said) > CAPACITY:
            self._said = dict(sorted(self._said.items(), key=itemgetter(1))[-CAPACITY // 2 :])

    def _figures_in(self, whole: str, unseen: list[str], echoes: set[str]) -> list[str]:
        numbers = _NUMBER.findall(whole or _without_noise("\n".join(unseen)))
        days = {str(day) for day in range(1, 32)} if _MONTH_GRID.issubset(numbers) else set()
        return [number for number in numbers if (number.lstrip("0") or "0") not in echoes | days]


def _without_noise(text: str) -> str:
    return _PLACE_IN_A_LIST.sub(" ", COUNTER.sub(" ", DATE.sub(" ", without_ids(text.lower()))))

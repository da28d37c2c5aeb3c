"""Active learning: ask about the pages whose answers teach the most, and correct the whole corpus by them."""

from pathlib import Path

import numpy as np

from focused.core.config import DEFAULTS, Config
from focused.core.errors import Mistake
from focused.corpus.judging import Judging
from focused.corpus.pages import Change, reading
from focused.corpus.questions import Question, Questions
from focused.corpus.revising import revise
from focused.storage.corpus import JudgedPage
from focused.storage.marks import Mark

__all__ = ["Question", "Review"]


class Review(Questions):
    """Each answer is saved as a mark at once, and `apply` corrects the corpus."""

    def __init__(self, folder: Path | str, config: Config = DEFAULTS) -> None:
        with reading(Path(folder), config) as (pages, db):
            super().__init__(Path(folder), config, pages)
            self._judging = Judging(pages, db, teachable=True)

    def preview(self) -> Change:
        """What `apply` would change."""
        return self.pages.preview(self.pages.decide(self._judging.scores()))

    def expected(self) -> tuple[float, float]:
        """The precision and recall that the model expects after `apply`. Only an audit measures them."""
        decisions = [each for each in self.pages.decide(self._judging.scores()) if self.pages.is_candidate(each.page)]
        found = sum(each.relevance for each in decisions if each.wanted)
        kept, relevant = sum(each.wanted for each in decisions), sum(each.relevance for each in decisions)
        return found / (kept or 1), found / (relevant or 1)

    def apply(self) -> Change:
        topic = self.pages.topic
        self._refresh()  # others may have added marks
        if self.pages.topic != topic:
            raise Mistake(f"the topic of {self.folder} has changed since this review began; begin another")
        self._judging.teach(self.pages.marks)
        change = revise(self.folder, self.config, self._judging.scores())
        self._refresh()
        return change

    def _choose(self) -> tuple[JudgedPage, float] | None:
        judging, pages = self._judging, self.pages.by_key
        if not judging.process:
            return None
        probabilities = judging.probabilities()
        is_open = np.array([key in pages and self._is_open(pages[key]) for key in judging.keys])
        place = judging.process.most_informative(is_open & (probabilities > 0))
        return None if place is None else (pages[judging.keys[place]], float(probabilities[place]))

    def _write(self, mark: Mark) -> None:
        super()._write(mark)
        self._judging.teach(self.pages.marks)

"""Measures the corpus by a stratified random sample of the fetched pages, on which nothing is trained.

The strata are the kept pages, the near misses and the rest. They are saved, so that the sample stays sound when the
corpus changes later: each stratum is then split by what the model now keeps. Within each part, the number of unasked
pages on topic has a beta-binomial posterior, and draws from those give the intervals.
"""

import json
import math
import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from focused.core.config import DEFAULTS, Config
from focused.core.files import replacing
from focused.corpus.pages import Change, Pages, reading
from focused.corpus.questions import Questions
from focused.corpus.revising import revise
from focused.storage.corpus import JudgedPage
from focused.storage.marks import MARKS, PERSON

AUDIT, FORMAT = "audit.json", 1
LEVEL, DRAWS = 0.9, 4000
KEPT, NEAR_MISS, REST = range(3)
NEAR = 0.3  # of the threshold: the least score of a near miss
KEPT_WEIGHT = 2.0  # in the allocation, as both precision and recall depend on the kept pages


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:.0%} ({self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Quality:
    precision: Interval
    recall: Interval  # among the fetched pages
    answers: int
    by_model: int  # of those answers
    uncovered: int  # pages that were fetched after the audit

    @property
    def basis(self) -> str:
        by_model = f", {self.by_model:,} of them a language model's" if self.by_model else ""
        later = f"; {self.uncovered:,} pages came later, and need another audit" if self.uncovered else ""
        return f"an audit of {self.answers:,} answer{'s' * (self.answers != 1)}{by_model}{later}"


class Audit(Questions):
    """Its answers decide their own pages, and no others."""

    is_audit = True

    def __init__(self, folder: Path | str, config: Config = DEFAULTS, salt: str | None = None) -> None:
        with reading(Path(folder), config) as (pages, _):
            super().__init__(Path(folder), config, pages)
        saved_salt, strata = _read_strata(self.folder) if _answers(pages) else (None, {})
        self._salt = saved_salt or salt or secrets.token_hex(8)
        self._strata = sorted(_parts(pages, strata, bands=True).values(), key=lambda part: part[0].key)
        for part in self._strata:
            part.sort(key=lambda page: blake2b(f"{self._salt} {page.key}".encode()).digest())
        record = {
            "format": FORMAT,
            "salt": self._salt,
            "strata": [[page.key for page in part] for part in self._strata],
        }
        with replacing(self.folder / AUDIT) as draft:
            draft.write_text(json.dumps(record))
        self._weights = [self._weight(part) for part in self._strata]

    def quality(self) -> Quality | None:
        return measure(self.pages, {page.key: at for at, part in enumerate(self._strata) for page in part})

    def apply(self) -> Change:
        change = revise(self.folder, self.config)
        self._refresh()
        return change

    def _choose(self) -> tuple[JudgedPage, float] | None:
        """Neyman allocation, an answer at a time: the next page of the stratum that is furthest under its share."""
        answers, choices = _answers(self.pages), []
        for weight, part in zip(self._weights, self._strata, strict=True):
            if page := next((page for page in part if self._is_unasked(page)), None):
                choices.append((weight / (sum(each.key in answers for each in part) + 0.5), page))
        return (page, page.score) if choices and (page := max(choices)[1]) else None

    def _is_unasked(self, page: JudgedPage) -> bool:
        return page.key not in self._skipped and not _is_known(self.pages, page)

    def _weight(self, part: Sequence[JudgedPage]) -> float:
        share = _prior_mean(self.pages, part)
        return len(part) * math.sqrt(share * (1 - share)) * (KEPT_WEIGHT if _band(self.pages, part[0]) == KEPT else 1)


def read_quality(folder: Path) -> Quality | None:
    if not ((folder / AUDIT).exists() and (folder / MARKS).exists()):
        return None
    with reading(folder) as (pages, _):
        return measure(pages, _read_strata(folder)[1])


def measure(pages: Pages, strata: Mapping[int, int]) -> Quality | None:
    """Of the corpus as it stands with its marks. `strata` has each key's stratum."""
    if not (answers := _answers(pages)):
        return None
    random, found, missed = np.random.default_rng(0), np.zeros(DRAWS), np.zeros(DRAWS)
    candidates = [page for page in pages.all if pages.is_candidate(page)]
    found += sum(_is_kept(pages, page) for page in candidates if _is_known(pages, page))
    for part in _parts(pages, strata, bands=False).values():
        sample, share = [answers[page.key] for page in part if page.key in answers], _prior_mean(pages, part)
        rates = random.beta(sum(sample) + share, len(sample) - sum(sample) + 1 - share, DRAWS)
        unasked = [_is_kept(pages, page) for page in part if page.key not in answers]
        found += random.binomial(sum(unasked), rates)
        missed += random.binomial(len(unasked) - sum(unasked), rates)
    kept = sum(_is_kept(pages, page) for page in candidates)
    return Quality(
        precision=_interval(found, np.full(DRAWS, kept)),
        recall=_interval(found, found + missed),
        answers=len(answers),
        by_model=sum(pages.marks[key].by != PERSON for key in answers),
        uncovered=sum(page.key not in strata and not _is_known(pages, page) for page in candidates),
    )


def _parts(pages: Pages, strata: Mapping[int, int], bands: bool) -> dict[tuple[int, int], list[JudgedPage]]:
    """The frame, split by stratum and by the model's present opinion. Pages that the user chose to mark are known."""
    parts, answers = defaultdict(list), _answers(pages)
    for page in pages.all:
        if pages.is_candidate(page) and (page.key in answers or not _is_known(pages, page)):
            band = _band(pages, page)
            parts[strata.get(page.key, -1), band if bands else band == KEPT].append(page)
    return parts


def _answers(pages: Pages) -> dict[int, bool]:
    return {key: bool(mark.on_topic) for key, mark in pages.marks.items() if mark.audit and key in pages.by_key}


def _is_known(pages: Pages, page: JudgedPage) -> bool:
    return bool((mark := pages.marks.get(page.key)) and (mark.audit or mark.by == PERSON))


def _is_kept(pages: Pages, page: JudgedPage) -> bool:
    return bool(mark.on_topic) if (mark := pages.marks.get(page.key)) else not page.reason


def _band(pages: Pages, page: JudgedPage) -> int:
    """By the model's score, which no answer to the audit moves."""
    threshold = pages.config.keep_threshold
    return KEPT if page.score >= threshold else NEAR_MISS if page.score >= NEAR * threshold else REST


def _prior_mean(pages: Pages, part: Sequence[JudgedPage]) -> float:
    """The prior weighs as much as one answer. For kept pages it is Jeffreys's, so the model cannot flatter itself."""
    return 0.5 if _band(pages, part[0]) == KEPT else min(max(fmean(page.score for page in part), 0.05), 0.5)


def _interval(parts: NDArray[np.float64], wholes: NDArray[np.float64]) -> Interval:
    """A share of nothing is unknown."""
    if not wholes.any():
        return Interval(0.0, 0.0, 1.0)
    low, middle, high = np.quantile(parts[wholes > 0] / wholes[wholes > 0], [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2])
    return Interval(round(float(middle), 4), math.floor(low * 1e4) / 1e4, math.ceil(high * 1e4) / 1e4)


def _read_strata(folder: Path) -> tuple[str | None, dict[int, int]]:
    """Without its file, an audit is read as if the corpus had not changed since."""
    try:
        record = json.loads((folder / AUDIT).read_bytes())
        return record["salt"], {key: at for at, keys in enumerate(record["strata"]) for key in keys}
    except (OSError, ValueError, LookupError, TypeError):
        return None, {}

"""Learns online which cues of a link predict a search form, with feature selection.

A cue's lift is the reward that its links brought, over the reward that as many average links would have brought. Cues
are many and rewards are rare, so only the cues whose lift is least likely to be chance are used.
"""

import math
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import Any

SELECTED = 60  # cues in use
MAX_CUES = 4000  # that are counted
PRIOR_STRENGTH = 2.0  # the prior lift weighs as much as this many rewards
DAMPING = 0.7  # the zones of a link say much the same, so each counts for less than its whole


class CueRanker:
    def __init__(self, priors: Mapping[str, float]) -> None:
        self.priors = priors  # the lifts to start from
        self.counts: dict[str, list[float]] = {}  # by cue: links, and their reward
        self.links = self.reward = 0.0
        self.weights: dict[str, float] = {}
        self.select()

    def lift(self, cues: Iterable[str]) -> float:
        """How many times better than the average a link is. Only the best and the worst cue of each zone count."""
        best: dict[tuple[str, bool], float] = {}
        for cue in self.weights.keys() & cues:
            weight = self.weights[cue]
            side = cue.partition(":")[0], weight > 0
            best[side] = max(best.get(side, 0.0), weight, key=abs)
        return math.exp(DAMPING * math.fsum(best.values()))

    def count(self, cues: Iterable[str]) -> None:
        """A link has been followed."""
        self.links += 1
        for cue in cues:
            self.counts.setdefault(cue, [0.0, 0.0])[0] += 1

    def credit(self, cues: Iterable[str], reward: float) -> None:
        """A link that was counted has led to a form, at once or some clicks later."""
        self.reward += reward
        for cue in cues:
            self.counts.setdefault(cue, [1.0, 0.0])[1] += reward

    def select(self) -> None:
        """Choose the cues anew, and forget the least informative if there are too many."""
        if len(self.counts) > MAX_CUES:
            self.counts = {cue: self.counts[cue] for cue in nlargest(MAX_CUES * 3 // 4, self.counts, self._deviance)}
        repeated = [cue for cue, (links, _) in self.counts.items() if links > 1]
        chosen = [*nlargest(SELECTED, repeated, self._deviance), *self.priors]
        self.weights = {cue: self._weight(cue) for cue in chosen}

    def state(self) -> dict[str, Any]:
        return {"counts": self.counts, "links": self.links, "reward": self.reward}

    def restore(self, state: dict[str, Any]) -> None:
        self.counts, self.links, self.reward = state["counts"], state["links"], state["reward"]
        self.select()

    def _outcome(self, cue: str) -> tuple[float, float]:
        """The reward that a cue's links brought, and that which was to be expected."""
        links, reward = self.counts.get(cue, (0.0, 0.0))
        return reward, links * self.reward / max(self.links, 1)

    def _weight(self, cue: str) -> float:
        reward, expected = self._outcome(cue)
        return math.log((reward + PRIOR_STRENGTH * self.priors.get(cue, 1.0)) / (expected + PRIOR_STRENGTH))

    def _deviance(self, cue: str) -> float:
        """Poisson deviance: the G statistic of a rare event."""
        reward, expected = self._outcome(cue)
        return (reward * math.log(reward / expected) if reward and expected else 0.0) - reward + expected

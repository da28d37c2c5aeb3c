"""What each part of `adaptive` adds: the simulator's figures with that part taken out.

python -m tests.benchmarks.ablation [--only TASKS] [PART ...]
"""

import argparse
import math
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

from focused.relevance import build
from focused.relevance.encoders import anchors
from focused.relevance.encoders.static import Static
from focused.relevance.scoring import model
from focused.strategies.adaptive import Adaptive, learner, shortlist, strategy
from tests.benchmarks.simulator import evaluate, tasks


def _latest_page_only(page, *others, observe=strategy.observe):
    return observe(replace(page, waiting={}), *others)


PARTS = {
    "nothing": [],
    "evidence": [(strategy, "observe", _latest_page_only)],
    "learning": [(learner.Learner, "learn", lambda *_: None), (learner, "ROCCHIO_WEIGHT", 0)],
    "moving": [(model, "TRUSTED_PAGES", math.inf)],
    "transformer": [(anchors, "MAX_SAVED_TOKENS", 0)],
    "rescoring": [(shortlist.Shortlist, "rescore", lambda *_: {}), (strategy, "FIRST_REVIEW", math.inf)],
    "credit": [(strategy, "CREDIT", 0)],
    "exploring": [(learner, "EXPLORATION_BONUS", 0), (strategy, "CROWDING", 0)],
}


def remembering(encode):
    """The runs meet the same texts again and again."""
    known = {}

    def remembered(self, texts):
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, encode(self, new), strict=True))
        return np.array([known[text] for text in texts], np.float32).reshape(-1, self.table.shape[1])

    return remembered


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    Static.encode, Static.encode_exactly = remembering(Static.encode), remembering(Static.encode_exactly)
    build.load_encoder = cache(build.load_encoder)
    for part in args.parts or PARTS:
        with ExitStack() as stack:
            for change in PARTS[part]:
                stack.enter_context(patch.object(*change))
            groups = evaluate(Adaptive, tasks(args.only))
        figures = (f"{name} {means.harvest:.3f}/{means.recall:.3f}" for name, means in groups.items())
        print(f"without {part:12}", *figures, sep="  ", flush=True)

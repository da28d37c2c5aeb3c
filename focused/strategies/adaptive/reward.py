"""What the page network sees of a fetched page. It adds the title and the link to the relevance model's view."""

import numpy as np
from numpy.typing import ArrayLike

from focused.relevance.base import Vectors
from focused.strategies.adaptive import experience
from focused.strategies.base import Page
from focused.strategies.matching import TITLE, Match, Matcher

FEATURES = (
    *(f"page.{name}" for name in ("relevance", "similarity", "cosine", "phrase_cosine", "length", "links", "cited")),
    "page.rocchio",
    *(f"title.{name}" for name in Match._fields),
    *experience.FEATURES,
    "crawl.seed",
)


def page_features(page: Page, link: Vectors, vector: Vectors, rocchio: Vectors, matcher: Matcher) -> Vectors:
    """A row of FEATURES. `link` has the features of the page's link."""
    document, judgement = page.document, page.judgement
    parts: list[ArrayLike] = [
        [judgement.relevance, judgement.similarity, *matcher.cosines(vector[None])[0]],
        np.log1p([len(document.text), sum(each.in_main for each in document.links)]),
        [sum(page.fetched.values()) / (len(page.fetched) + 1)],  # the relevance of the pages that it links to
        [vector @ rocchio[0]],
        matcher.match([document.title[:TITLE]])[0][0],
        link[0],
        [page.entry.parent is None],
    ]
    features: Vectors = np.concatenate(parts, dtype=np.float32)
    return features[None]

"""What the page network sees of a fetched page. It adds the title and the link to the relevance model's view."""

import numpy as np
from numpy.typing import ArrayLike

from focused.relevance.base import Vectors
from focused.relevance.scoring.passages import passages
from focused.strategies.adaptive.features import EVIDENCE, OWN, Links, evidence_features
from focused.strategies.base import Page
from focused.strategies.matching import TITLE, Match, Matcher

FEATURES = (
    *(f"page.{name}" for name in ("relevance", *Match._fields, "length", "links", "cited", "rocchio")),
    *(f"title.{name}" for name in Match._fields),
    *OWN,
    *EVIDENCE,
    "crawl.seed",
    "crawl.semantic",
)


def page_features(page: Page, link: Links, vector: Vectors, rocchio: Vectors, matcher: Matcher) -> Vectors:
    """A row of FEATURES. The matcher counts the page's terms, so call it once for each page."""
    document, judgement = page.document, page.judgement
    parts: list[ArrayLike] = [
        [judgement.relevance, judgement.similarity, *matcher.cosines(vector[None])[0]],
        matcher.count(" ".join(passages(document))),
        np.log1p([len(document.text), sum(each.in_main for each in document.links)]),
        [sum(page.fetched.values()) / (len(page.fetched) + 1)],  # the relevance of the pages that it links to
        [vector @ rocchio[0]],
        matcher.match([document.title[:TITLE]])[0][0],
        link.own[0],
        evidence_features(link.records)[0],
        [page.entry.parent is None, matcher.relevance.name == "semantic"],
    ]
    features: Vectors = np.concatenate(parts, dtype=np.float32)
    return features[None]

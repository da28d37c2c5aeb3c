"""Puts the evidence on a page together."""

from typing import NamedTuple

from focused.countries.domains import domain_evidence, is_worldwide
from focused.countries.evidence import CERTAIN, ENOUGH, Evidence, weigh, winner
from focused.countries.tags import tag_evidence
from focused.documents.model import Document
from focused.documents.urls import hostname_of


class Verdict(NamedTuple):
    country: str | None
    evidence: list[Evidence]


def page_evidence(document: Document, in_full: bool) -> list[Evidence]:
    """What the page itself says: its declared tags, which cost nothing, or `in_full` its words too."""
    tags = tag_evidence(document.locales)
    if not in_full:
        return tags
    from focused.countries.content import content_evidence

    return tags + content_evidence(document, tags)


def locate(url: str, page: list[Evidence], address: Evidence | None = None, site: Evidence | None = None) -> Verdict:
    """`site` is what the host's earlier pages have shown."""
    hostname = hostname_of(url)
    if is_worldwide(hostname):
        return Verdict(None, [])
    outside = [piece for piece in (domain_evidence(hostname), address) if piece]
    if site and site.weight >= ENOUGH:  # these only stood in for what is now known
        outside = [piece if piece.weight == CERTAIN else piece._replace(weight=0.0) for piece in outside]
    evidence = outside + ([site] if site else []) + page
    return Verdict(winner(weigh(evidence)), evidence)

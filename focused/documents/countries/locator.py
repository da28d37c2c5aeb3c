"""Combines the evidence on a page's country."""

from typing import NamedTuple

from focused.core.document import Document
from focused.core.urls import hostname_of
from focused.documents.countries.domains import domain_evidence, is_worldwide
from focused.documents.countries.evidence import CERTAIN, ENOUGH, Evidence, weigh, winner
from focused.documents.countries.tags import tag_evidence


class Location(NamedTuple):
    country: str | None
    evidence: list[Evidence]


def page_evidence(document: Document, in_full: bool) -> list[Evidence]:
    """The evidence in a page's declared tags and, if `in_full`, also in its text, which is slower to find."""
    tags = tag_evidence(document.locales)
    if not in_full:
        return tags
    from focused.documents.countries.content import content_evidence

    return tags + content_evidence(document, tags)


def locate(url: str, page: list[Evidence], address: Evidence | None = None, site: Evidence | None = None) -> Location:
    """`site` is what the host's earlier pages have shown."""
    hostname = hostname_of(url)
    if is_worldwide(hostname):
        return Location(None, [])
    domain = domain_evidence(hostname)
    is_known = site is not None and site.weight >= ENOUGH
    # An IP address or an uncertain domain counts only until there is better evidence on the host.
    if address and (is_known or (domain and domain.weight >= ENOUGH)):
        address = address._replace(weight=0.0)
    if domain and is_known and domain.weight < CERTAIN:
        domain = domain._replace(weight=0.0)
    evidence = [piece for piece in (domain, address, site) if piece] + page
    return Location(winner(weigh(evidence)), evidence)

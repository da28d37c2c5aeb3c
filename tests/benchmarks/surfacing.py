"""The share of a catalogue's 1,000 records that 100 queries bring, for several kinds of catalogue, crawled in memory.

python -m tests.benchmarks.surfacing
"""

from focused.strategies.surfacer import Surfacer
from tests.support.catalogue import Catalogue
from tests.support.dry_run import DryRun, context_for, parse

KINDS = {
    "50 results a query, with a list": {},
    "50 results a query, a box alone": {"has_list": False},
    "20 results a query, with a list": {"shown": 20},
    "all results, also for an empty form": {"shown": 1000, "needs_word": False},
}


def surface(catalogue):
    """The numbers of records and of result pages that were fetched."""
    surfacer = Surfacer(context_for("coral reefs", 5000, FOCUSED_SURFACE_QUERIES=100))
    pages = DryRun([surfacer], lambda url: parse(url, catalogue.page(url))).run(["http://catalogue.example/"]).pages
    return [sum(part in url for url in pages) for part in ("/record/", "/search?")]


if __name__ == "__main__":
    for name, kind in KINDS.items():
        records, pages = surface(Catalogue(**kind, seed=1))
        print(f"{name:36} records={records} result pages={pages}", flush=True)

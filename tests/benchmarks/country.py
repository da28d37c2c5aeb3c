"""How well, and at what cost, a page's country is told: `python -m tests.benchmarks.country`.

Pages are judged with their host's name hidden, and that name is the label.
"""

import base64
import csv
import json
import lzma
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace

from focused.core.urls import canonical, hostname_of
from focused.documents.countries.domains import country_of_domain
from focused.documents.countries.geoip import GeoIP
from focused.documents.countries.locator import locate, page_evidence
from focused.documents.reading import read
from tests.support.needs import SHARED

SETS = SHARED / "sets"


def rows(*path):
    with SETS.joinpath(*path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def report(name, pairs):
    outcomes = Counter("undecided" if found is None else "right" if found == true else "wrong" for found, true in pairs)
    total = outcomes.total()
    shares = (f"{kind} {outcomes[kind]:5} ({outcomes[kind] / total:6.1%})" for kind in ("right", "wrong", "undecided"))
    print(f"{name:34} {total:6}  {'  '.join(shares)}")


def first_pages(name):
    """One page of each host whose name tells its country, as (URL, body, headers)."""
    pages = {}
    with lzma.open(SETS / name / "pages.jsonl.xz") as lines:
        for row in map(json.loads, lines):
            if (url := canonical(row["url"])) and country_of_domain(hostname_of(url)):
                body = row["html"].encode() if "html" in row else base64.b64decode(row["html_b64"])
                headers = {"content-type": "text/html; charset=utf-8" if "html" in row else "text/html"}
                pages.setdefault(hostname_of(url), (url, body, headers))
    return list(pages.values())


def by_content(document):
    """Links and e-mail addresses that would give the host's name away are hidden too."""
    own = hostname_of(document.url).removeprefix("www.")
    hidden = replace(document, text=document.text.replace(own, "x"), margins=document.margins.replace(own, "x"))
    return locate("http://hidden.example/", page_evidence(hidden, in_full=True)).country


def milliseconds(work, items):
    start = time.process_time()
    for item in items:
        work(item)
    return (time.process_time() - start) * 1000 / len(items)


def main():
    report("host names", [(country_of_domain(row["host"]), row["country"]) for row in rows("country", "sites.csv")])
    for name in ("GeoLite2-Country-Test", "GeoIP2-City-Test"):
        with closing(GeoIP(SETS / "geoip" / f"{name}.mmdb")) as database:
            report(name, [(database.country(row["ip"]), row["country"]) for row in rows("geoip", "expected.csv")])
    pages, documents = [], []
    for name in ("extraction", "forms"):
        found = first_pages(name)
        parsed = [read(*page) for page in found]
        report(f"content of {name} pages", [(by_content(d), country_of_domain(hostname_of(d.url))) for d in parsed])
        pages, documents = pages + found, documents + parsed
    with closing(GeoIP(SETS / "geoip" / "GeoLite2-Country-Test.mmdb")) as database:

        def judge(document, in_full):
            locate(document.url, page_evidence(document, in_full), database.evidence("81.2.69.160", is_cdn=False))

        print(f"CPU ms a page: parsing {milliseconds(lambda page: read(*page), pages):.2f}", end=", ")
        print(f"name, address and tags {milliseconds(lambda d: judge(d, False), documents):.3f}", end=", ")
        print(f"all evidence {milliseconds(lambda d: judge(d, True), documents):.2f}")


if __name__ == "__main__":
    main()

"""How often the top five suit the profession on the wiki web, with personalisation and without.

python -m tests.benchmarks.personal SCRATCH [--only tuning] [--verbose]
"""

import argparse
import tomllib
from collections import defaultdict
from pathlib import Path
from statistics import mean

from focused.core.config import DEFAULTS
from focused.search.library import Library, SearchRequest
from focused.search.professions import profession_of
from focused.search.query import Query
from tests.support.needs import SHARED
from tests.support.wiki import wiki_folder

CASES = tomllib.loads(Path(__file__).with_name("ambiguous.toml").read_text("utf-8"))


def subjects_by_url():
    subjects = defaultdict(list)
    for line in (SHARED / "webs/wiki.labels.tsv").read_text("utf-8").splitlines():
        url, subject = line.split("\t")
        subjects[url].append(subject)
    return subjects


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--only", choices=["tuning", "held_out"])
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    folder, subjects = wiki_folder(options.scratch), subjects_by_url()
    for relevance in ("lexical", "semantic"):
        library = Library(DEFAULTS | {"FOCUSED_RELEVANCE": relevance})
        indexes, _ = library.indexes([folder])
        for group in [options.only] if options.only else ["tuning", "held_out"]:
            shares = {False: [], True: []}
            for text, name in [(text, name) for text, names in CASES[group].items() for name in names]:
                suiting = tuple(CASES["subjects"][name])
                for personal, values in shares.items():
                    question = SearchRequest(Query.parse(text), profession_of(name) if personal else None, size=5)
                    hits = library.search(question, indexes).hits
                    values.append(sum(any(s.startswith(suiting) for s in subjects[hit.url]) for hit in hits) / 5)
                if options.verbose:
                    print(f"  {text}, {name}: {shares[True][-1]:.1f}  {' | '.join(hit.title[:28] for hit in hits)}")
            print(f"{relevance:9} {group:9} without {mean(shares[False]):.2f}  with {mean(shares[True]):.2f}")


if __name__ == "__main__":
    main()

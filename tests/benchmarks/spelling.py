"""How well the language of a few words is told: `python -m tests.benchmarks.spelling`.

Phrases are the headings of two to four words in Debian's translated handbook (the package debian-handbook). English
topics are the titles of the wiki web's articles, foreign names and species among them.
"""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from focused.documents.language import detect
from tests.support.needs import SHARED

HANDBOOK = Path("/usr/share/doc/debian-handbook/html")


def headings(edition):
    pages = (page.read_text() for page in sorted((HANDBOOK / edition).glob("*.html")))
    found = {heading for page in pages for heading in re.findall(r"</a>[\d.]+\s([^<]+)</h\d>", page)}
    return {heading for heading in found if 2 <= len(heading.split()) <= 4}


def report(name, language, phrases):
    told = Counter(map(detect, phrases))
    right, unsure = told[language] / len(phrases), told[None] / len(phrases)
    print(f"{name:12} {len(phrases):5} phrases  right {right:.1%}  unsure {unsure:.1%}  wrong {1 - right - unsure:.1%}")


if __name__ == "__main__":
    english = headings("en-US")
    report("en-US", "en", english)
    for edition in ("de-DE", "es-ES", "fr-FR", "it-IT", "pt-BR", "ru-RU", "id-ID"):
        report(edition, edition[:2], headings(edition) - english)
    paths = set(re.findall(r"/wiki/(\S+)", (SHARED / "webs" / "wiki.labels.tsv").read_text()))
    report("wiki titles", "en", [unquote(path).replace("_", " ") for path in paths])

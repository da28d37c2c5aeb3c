"""A catalogue of records that only its search form reaches, in the manners of several kinds of database."""

import random
from dataclasses import dataclass
from html import escape
from itertools import product
from urllib.parse import parse_qsl, urlencode, urlsplit

THEME = ["coral", "reef", "lagoon", "polyp", "atoll", "sponge", "algae", "bleaching", "fish", "larvae", "bay", "sea"]
REGIONS = [f"Region {letter}" for letter in "ABCDEFGH"]
PER_PAGE = 10


@dataclass
class Catalogue:
    size: int = 1000
    shown: int = 50  # the most results of one query
    has_list: bool = True
    needs_word: bool = True
    seed: int = 0

    def __post_init__(self):
        draw = random.Random(self.seed)
        names = [
            "".join(parts) for parts in product(*[["ba", "ce", "di", "fo", "gu", "la", "me", "ni", "po", "ru"]] * 3)
        ]
        words = THEME + draw.sample(names, len(names))
        zipf = [1 / rank for rank in range(3, len(words) + 3)]
        self.records = [(draw.choices(words, zipf, k=16), draw.choice(REGIONS)) for _ in range(self.size)]

    def page(self, url):
        """The HTML at a URL or path, or None."""
        path, values = urlsplit(url).path, dict(parse_qsl(urlsplit(url).query))
        if path == "/":
            return self._framed("Coral reef specimens", "<p>Search our records of coral reefs and their fish.</p>")
        if path.startswith("/record/"):
            words, region = self.records[int(path.removeprefix("/record/"))]
            return self._framed(" ".join(words[:4]), f"<p>{' '.join(words[4:])}.</p><p>{region}</p>")
        return self._results(values) if path == "/search" else None

    def _results(self, values):
        wanted, start = set(values.get("q", "").lower().split()), int(values.get("start", 0))
        hits = [
            number
            for number, (words, region) in enumerate(self.records)
            if (wanted or not self.needs_word) and wanted <= set(words) and values.get("region", region) == region
        ][: self.shown]
        titles = {number: " ".join(self.records[number][0][:4]) for number in hits[start : start + PER_PAGE]}
        items = "".join(f'<li><a href="/record/{number}">{title}</a></li>' for number, title in titles.items())
        onward = f'<a href="/search?{escape(urlencode(values | {"start": start + PER_PAGE}))}">Next</a>'
        return self._framed(
            "Results", f"<p>{len(hits)} found</p><ul>{items}</ul>{onward * (start + PER_PAGE < len(hits))}"
        )

    def _framed(self, title, body):
        options = "".join(f"<option>{region}</option>" for region in REGIONS)
        regions = f'<select name="region"><option value="">Any region</option>{options}</select>' * self.has_list
        form = f'<form action="/search"><label>Keyword <input name="q"></label>{regions}<button>Search</button></form>'
        return f'<!doctype html><title>{title}</title><nav><a href="/">Home</a></nav><main><h1>{title}</h1>{form}{body}'

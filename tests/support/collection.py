"""A museum's specimens behind a search form, shown in the layouts that real catalogues use."""

import random
from base64 import b64decode, b64encode
from dataclasses import dataclass
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.web import reply

GENERA = (
    *("Acropora", "Porites", "Montipora", "Favia", "Goniopora", "Pavona", "Fungia", "Galaxea", "Turbinaria"),
    *("Stylophora", "Lobophyllia", "Leptoseris", "Echinopora", "Platygyra", "Millepora", "Astreopora"),
    *("Hydnophora", "Merulina", "Oxypora", "Psammocora"),
)
PLACES = (
    *("Fiji", "Palau", "Samoa", "Tonga", "Guam", "Aruba"),
    *("Belize", "Mayotte", "Sabah", "Okinawa", "Vanuatu", "Tuvalu"),
)
NAMES = (
    *("Okafor", "Lindqvist", "Tanaka", "Rahman", "Moreau", "Silva", "Novak", "Haddad"),
    *("Osei", "Brandt", "Quispe", "Ivanova", "Murphy", "Sato", "Kaya"),
)
LABELS = ("Number", "Genus", "Locality", "Collector", "Depth", "Year")
MENU = ("", "collection", "visit", "news", "events", "contact")
PER_PAGE = 20
HOME = (
    "<p>Our museum studies coral reefs. The coral reefs of the Pacific shelter fish, and its collection of reef corals"
    " shows how coral reefs have changed. Each reef coral was gathered from living coral reefs.</p>"
    '<a href="/collection">Search the collection</a> <a href="/people">Who we are</a>'
)
STAFF = (
    '<form action="/people/find"><label>Surname <input name="surname"></label><label>Unit <select name="unit">'
    '<option value="">All<option>Finance<option>Estates</select></label><button>Search</button></form>'
)


@dataclass
class Collection:
    layout: str  # the name of one of the methods that show a page of records
    size: int = 1000
    shown: int = 100  # the most results of one query

    def __post_init__(self):
        draw = random.Random(0)
        self.records = [
            dict(
                zip(
                    LABELS,
                    (
                        *(f"RM-{1000 + number}", draw.choice(GENERA), draw.choice(PLACES), draw.choice(NAMES)),
                        f"{draw.randint(10, 400) / 10} m" if draw.random() < 0.9 else "",
                        str(draw.randint(1950, 2020)),
                    ),
                    strict=True,
                )
            )
            for number in range(self.size)
        ]

    def serve(self, web, origin):
        web.otherwise = lambda url: (lambda request: self.answer(request, [])) if url.startswith(origin) else reply(404)

    def answer(self, request, posted):
        """Adds the URL and body of a POST request to `posted`."""
        path, values = urlsplit(request.path).path, dict(parse_qsl(urlsplit(request.path).query))
        if request.command == "POST":
            body = request.rfile.read(int(request.headers["Content-Length"])).decode()
            posted.append((request.path, body))
            return self._posted(dict(parse_qsl(body)))
        if path == "/":
            return self._framed("Coral reefs", HOME)
        if path == "/people":
            return self._framed("Staff directory", STAFF)
        if path == "/collection":
            return self._framed("Collection", self._web_form({}, "") if self.layout == "aspnet" else self._form())
        if path.startswith("/specimen/"):
            return self._detail(self.records[int(path.rpartition("-")[2]) - 1000])
        if path != "/find":
            return reply(404)
        number = int(values.get("page", 1))
        records, count = self._hits(values.get("q", ""), values.get("place", ""), number)
        pages = range(1, -(-count // PER_PAGE) + 1)
        pager = " ".join(f'<a href="?{escape(urlencode(values | {"page": n}))}">{n}</a>' for n in pages if n != number)
        found = getattr(self, self.layout)(records) if records else "<p>Nothing was found.</p>"
        return self._framed("Results", f"{self._form()}<p>{count} specimens</p>{found}<div>{pager}</div>")

    def _hits(self, word, place, number):
        hits = [r for r in self.records if word.lower() in " ".join(r.values()).lower() and place in r["Locality"]]
        hits = hits[: self.shown]
        return hits[(number - 1) * PER_PAGE :][:PER_PAGE], len(hits)

    def _form(self):
        return f'<form action="/find">{self._inputs("q", "place", {})}<button>Search</button></form>'

    def _inputs(self, box, choice, values):
        options = "".join(f"<option{' selected' * (values.get(choice) == p)}>{p}</option>" for p in PLACES)
        return (
            f'<label>Keyword <input name="{box}" value="{escape(values.get(box, ""))}"></label>'
            f'<label>Locality <select name="{choice}"><option value="">Any</option>{options}</select></label>'
        )

    def _framed(self, title, body):
        items = "".join(f'<li><a href="/{name}">{name.title() or "Home"}</a>' for name in MENU)
        menu = f"<nav><ul>{items}</ul></nav>"
        foot = "<footer><p>Telephone: 555 0100</p><p>Open: daily</p></footer>"
        return reply(
            200, f"<!doctype html><title>{title} | Museum</title>{menu}<main><h1>{title}</h1>{body}</main>{foot}"
        )

    def table(self, records):
        rows = "".join("<tr>" + "".join(f"<td>{value}" for value in record.values()) for record in records)
        return f"<table><thead><tr>{''.join(f'<th>{label}' for label in LABELS)}<tbody>{rows}</table>"

    def cards(self, records):
        def card(record):
            facts = "".join(f"<p><b>{name}:</b> {record[name]}</p>" for name in LABELS[2:] if record[name])
            return (
                f'<div class="card shadow"><span class="card-number">{record["Number"]}</span>'
                f'<div class="card-body"><span class="genus">{record["Genus"]}</span>{facts}</div></div>'
            )

        threes = (records[start : start + 3] for start in range(0, len(records), 3))
        return "".join(f'<div class="row">{"".join(map(card, three))}</div>' for three in threes)

    def definitions(self, records):
        """One long list, in which nothing wraps a record and a missing value has no term."""
        terms = (f"<dt>{name}</dt>\n<dd>{value}</dd>" for record in records for name, value in record.items() if value)
        return f'<dl class="results">{"".join(terms)}</dl>'

    def _web_form(self, values, grid, state=""):
        """As ASP.NET makes it: one form around the page, a login box, and a long view state that must come back."""
        state = b64encode(f"{state}|{'x' * 5000}".encode()).decode()
        hidden = {"__EVENTTARGET": "", "__EVENTARGUMENT": "", "__VIEWSTATE": state, "__EVENTVALIDATION": state[:20]}
        return (
            '<form method="post" action="./collection" id="aspnetForm">'
            + "".join(f'<input type="hidden" name="{name}" value="{value}">' for name, value in hidden.items())
            + '<div>User <input name="ctl00$Login$User"> Password <input type="password" name="ctl00$Login$Pass">'
            '<input type="submit" name="ctl00$Login$Go" value="Log in"></div>'
            + self._inputs("ctl00$Main$txtWord", "ctl00$Main$ddlPlace", values)
            + f'<input type="submit" name="ctl00$Main$btnSearch" value="Search">{grid}</form>'
        )

    def _posted(self, values):
        state, _, padding = b64decode(values.get("__VIEWSTATE", "")).decode().partition("|")
        if len(padding) != 5000 or values["__EVENTVALIDATION"] != values["__VIEWSTATE"][:20]:
            return reply(500, "Validation of viewstate failed")
        if "ctl00$Main$btnSearch" in values:
            state, number = f"{values.get('ctl00$Main$txtWord', '')};{values.get('ctl00$Main$ddlPlace', '')}", 1
        elif values.get("__EVENTTARGET") == "ctl00$Main$Grid" and state:
            number = int(values["__EVENTARGUMENT"].removeprefix("Page$"))
        else:
            return reply(500, "Invalid postback")
        records, count = self._hits(*state.split(";"), number)
        link = '<a href="javascript:__doPostBack(&#39;ctl00$Main$Grid&#39;,&#39;{}&#39;)">{}</a>'.format
        head = "".join(f'<th scope="col">{link(f"Sort${name}", name)}</th>' for name in LABELS)
        rows = "".join(
            f'<tr class="{"AltRow" if at % 2 else "Row"}"><td>{link(f"Delete${at}", "Delete")}</td>'
            + "".join(f"<td><span>{value or '&nbsp;'}</span></td>" for value in record.values())
            for at, record in enumerate(records)
        )
        pages = range(1, -(-count // PER_PAGE) + 1)
        pager = "".join(f"<td>{f'<span>{n}</span>' if n == number else link(f'Page${n}', n)}</td>" for n in pages)
        grid = f'<table><tr><th>&nbsp;</th>{head}{rows}<tr><td colspan="7"><table><tr>{pager}</table></table>'
        return self._framed("Collection", self._web_form(values, grid if records else "No records.", state))

    def details(self, records):
        item = '<li><a href="/specimen/{Number}">{Genus} {Number}</a></li>'
        return f"<ol>{''.join(item.format(**record) for record in records)}</ol>"

    def _detail(self, record):
        rows = "".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in record.items())
        body = f'<table>{rows}</table><p><a href="/collection">New search</a></p>'
        return self._framed(f"{record['Genus']} {record['Number']}", body)

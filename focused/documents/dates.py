"""Reads dates as machines and people write them."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from functools import cache

_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "pl", "ru", "tr", "id", "sv", "bn", "hi", "ar")
_PLACEHOLDERS = ("1970-01-01", "1969-12-31", "1900-01-01", "1899-12-30", "1904-01-01", "1980-01-01", "1601-01-01")
_COMPACT = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")  # as in PDF files
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")  # in seconds or milliseconds
_YEAR = re.compile(r"\d\d\d\d")
_MONTH = r"[^\W\d][^\s\d,./-]{1,11}"
_WRITTEN = re.compile(
    r"(?<![\d.])(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)"
    r"|(?<![\d.])(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<last>\d{4})(?!\d)"
    rf"|(?<!\d)(?P<day_before>\d\d?)(?:st|nd|rd|th|er|\.)?(?: de| of)?[ -](?P<name_after>{_MONTH})\.?(?:,| de)?[ -]"
    r"(?P<year_after>\d{4})(?!\d)"
    rf"|\b(?P<name>{_MONTH})\.? (?P<day_after>\d\d?)(?:st|nd|rd|th)?,? ?"
    r"(?:\d\d:\d\d:\d\d \w+ )?(?P<year_last>\d{4})(?!\d)"
)


def first_date(values: Iterable[str | None]) -> str | None:
    """The first real date in any of these, in ISO form. A placeholder such as 1970-01-01 is none."""
    for value in values:
        written = (value or "").strip()[:80]
        if seconds := _UNIX_TIME.fullmatch(written):
            return datetime.fromtimestamp(int(seconds[1]), UTC).date().isoformat()
        if (compact := _COMPACT.match(written)) and (day := _iso(*map(int, compact.groups()))):
            return day
        for day, _ in dates_in(written):
            return day
    return None


def dates_in(text: str, month_first: bool | None = None) -> Iterator[tuple[str, int]]:
    """Each date with its place. One such as 03/04/2024 is passed over unless `month_first` says how to read it."""
    if not _YEAR.search(text):
        return
    for match in _WRITTEN.finditer(text):
        if match["year"]:
            year, month, day = int(match["year"]), int(match["month"]), int(match["day"])
        elif match["first"]:
            year, day, month = int(match["last"]), int(match["first"]), int(match["second"])
            if match["mark"] != "." and day != month and max(day, month) <= 12 and month_first is None:
                continue
            if month > 12 or (day <= 12 and match["mark"] != "." and month_first):
                day, month = month, day
        else:
            year, day = int(match["year_after"] or match["year_last"]), int(match["day_before"] or match["day_after"])
            month = _month_of((match["name_after"] or match["name"]).lower())
        if found := _iso(year, month, day):
            yield found, match.start()


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        written = date(year, month, day).isoformat()
    except ValueError:
        return None
    # A journal may date an issue next year. A later date is a placeholder.
    return written if 1000 < year <= datetime.now(UTC).year + 1 and written not in _PLACEHOLDERS else None


def _month_of(name: str) -> int:
    """0 for a word that is no month."""
    return _months(("en",)).get(name) or _months(_LANGUAGES).get(name, 0)


@cache
def _months(languages: tuple[str, ...]) -> dict[str, int]:
    from babel.dates import get_month_names

    months = {"sept": 9}
    for language in languages:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                months.setdefault(name.lower().rstrip("."), number)
    return months

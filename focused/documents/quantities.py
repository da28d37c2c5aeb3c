"""Reads a cell's text as a number with a unit, where that is certain: `7,25 %`, `(1,200)`, `Tk 12,34,567`, `৮.৫`."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

MAX_DIGITS = 15  # a spreadsheet would round a longer number, which is more likely a code anyway

_CURRENCY_WORDS = r"Tk|Taka|Rs|Re|Rp|RM|kr|zł|Kč|Ft|lei|TL|KSh|টাকা|ট|रु|руб|元|円|원"
_SCALES = r"thousands?|millions?|billions?|trillions?|lakhs?|lacs?|crores?|cr|mn|bn|k|হাজার|লাখ|লক্ষ|কোটি|万|億|亿"
_DURATIONS = r"(?:day|week|month|year|yr|hour|hr|minute|min|second|sec)s?|দিন|সপ্তাহ|মাস|বছর"
_MEASURES = (
    r"[%‰°]|°[CF]|percent|pp|bps|(?:[kcmµn]?m|ft|in|mi)[²³23]?|ha|acres?|[kmµ]?g|t|tons?|tonnes?|lbs?|oz|m?[lL]"
    r"|[kKMGT]i?B|[kMG]?Hz|[kMG]?Wh?|[mk]?V|mAh|[mµn]?s|h|km/h|mph|m/s|px|kcal|ppm|dB|শতাংশ"
)
_SAME_AS = str.maketrans("٫٬٪−–％，．’\u2009\u202f\xa0", ".,%--%,.'   ")
_SHAPE = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>[^\d\s()+.-]*(?:(?<=[^\W\d])\.)?) ?(?P<inner>[-(])?"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?|(?<![^\W\d])\.\d+)(?P<close>\))? ?(?P<after>[^()]*?)(?P<end>\))?[*†‡]*"
)
_NUMBERS = {
    ".": re.compile(r"(0?|[1-9]\d*|[1-9]\d{0,2}([, '])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    ",": re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}([. '])\d{3}(?:\2\d{3})*)(?:,(\d+))?"),
}
_HEADING_UNIT = re.compile(r"[(\[](?:in )?([^()\[\]]+)[)\]]\W*$|(?:\bin |[ ,])(%)$")


class Quantity(NamedTuple):
    number: int | float
    unit: str  # as written, with any scale such as "crore"; the number is never multiplied
    decimals: int


def quantity(text: str, decimal_mark: str | None = None) -> Quantity | None:
    """`1.234` and `1,234` could each be two numbers, so they are read only if `decimal_mark` says which."""
    if not (shape := _shape(text)):
        return None
    readings, unit = _readings(shape["digits"]), " ".join(filter(None, (shape["before"], shape["after"])))
    is_bracketed = bool(shape["open"]) or shape["inner"] == "("
    if len(set(readings.values())) > 1:
        # Accounts and prices have no three decimals after a comma.
        is_money = bool(shape["before"]) or (is_bracketed and not unit) or bool(_money().fullmatch(unit))
        mark = decimal_mark or ("." if is_money and "," in shape["digits"] else None)
        readings = {mark: readings[mark]} if mark else {}
    if not readings:
        return None
    whole, fraction = next(iter(readings.values()))
    if not unit and shape["digits"].isdecimal() and _is_label(whole, is_bracketed, shape["sign"]):
        return None
    sign = -1 if is_bracketed or "-" in (shape["sign"], shape["inner"]) else 1
    return Quantity(sign * (float(f"{whole}.{fraction}") if fraction else int(whole)), unit, len(fraction))


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that these values prove to be in use: `7.25` and `1,234,567` both prove the point."""
    readings = (
        _readings(shape["digits"]) for text in texts if ("." in text or "," in text) and (shape := _shape(text))
    )
    return {mark for each in readings if len(each) == 1 for mark in each}


def unit_in(heading: str) -> str:
    """The unit that a heading such as `Amount (Tk crore)` gives the values under it."""
    stated = (match[1] or match[2]).strip() if (match := _HEADING_UNIT.search(heading)) else ""
    return stated if _units().fullmatch(stated) else ""


def is_duration(unit: str) -> bool:
    return bool(re.fullmatch(_DURATIONS, unit, re.IGNORECASE))


def _shape(text: str) -> re.Match[str] | None:
    if len(text) > 60:
        return None
    if not text.isascii():
        text = "".join(str(unicodedata.decimal(letter, letter)) for letter in text).translate(_SAME_AS)
    if not (shape := _SHAPE.fullmatch(text.removesuffix("/-").removesuffix("/=").strip())):
        return None
    opened, closed = (shape["open"], shape["inner"] == "("), (shape["close"], shape["end"])
    is_balanced = sum(map(bool, opened)) == sum(map(bool, closed)) < 2
    is_known = not shape["before"] or shape["before"] == "%" or _money().fullmatch(shape["before"])
    return shape if is_balanced and is_known and (not shape["after"] or _units().fullmatch(shape["after"])) else None


def _readings(digits: str) -> dict[str, tuple[str, str]]:
    """The whole part and the fraction, by each decimal mark with which the digits are a well-formed number."""
    matches = {mark: match for mark, pattern in _NUMBERS.items() if (match := pattern.fullmatch(digits))}
    readings = {mark: (re.sub(r"\D", "", match[1]) or "0", match[3] or "") for mark, match in matches.items()}
    return {mark: parts for mark, parts in readings.items() if len("".join(parts).lstrip("0")) <= MAX_DIGITS}


def _is_label(digits: str, is_bracketed: bool, sign: str | None) -> bool:
    """Such as the note `(2)`, the year `(2024)` or the telephone number `+8801711000000`."""
    if is_bracketed:
        return len(digits) < 3 or 1800 <= int(digits) <= 2100
    return sign == "+" and len(digits) > 8


@cache
def _money() -> re.Pattern[str]:
    from babel.numbers import list_currencies

    codes = "|".join(sorted(list_currencies()))
    return re.compile(rf"(?:[A-Z]{{0,2}}[$¢-¥֏؋৲৳฿៛₠-⃀﷼]|{codes}|(?i:{_CURRENCY_WORDS}))\.?")


@cache
def _units() -> re.Pattern[str]:
    word = rf"(?:{_money().pattern}|{_MEASURES}|(?i:{_SCALES}|{_DURATIONS}))"
    return re.compile(rf"{word}(?: {word})?(?: ?p\.? ?a\.?| per annum|(?: per | ?/ ?){word})?")

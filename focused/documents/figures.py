"""Tells the numbers that a text is about, such as rates and prices, from its dates, times and visitor counters."""

import re

from focused.core.blocks import CELL

_SHORT_LINE = 160  # characters; stamps and figures stand on such lines, and in tables
_SHORT_TEXT = 500

_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mai|okt|dez|ene|abr|ago|dic|fév|avr|jui|aoû|déc)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|uar|ruar|z|i|ro|rero|zo|o|io|sto|tiembre|ubre|iembre|vier|rier"
    r"|s|n|llet|tembre|obre|embre)?\b\.?"
)
DATE = re.compile(
    r"(?<![\d.,])(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?(?:t[\d:.+z-]+|日)?|\d\d?([-/.])\d\d?\1(?:\d{4}|\d\d)\b"
    r"|\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?"
    rf"|\d\d?(?:st|nd|rd|th|\.| de)?[ -]{_MONTH}(?:(?:,| de)?[ -]\d{{4}})?|\d\d?\.? [^\W\d]{{3,12}},? (?:19|20)\d\d\b)"
    rf"|\b(?:{_MONTH} +\d\d? \d\d:\d\d:\d\d (?:[a-z]{{3,4}} )?\d{{4}}"
    rf"|{_MONTH} (?:\d\d?(?:st|nd|rd|th)?\b(?![.,]\d),? ?)?(?:\d{{4}}|(?<=[\dhtd ]))"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b)"
)
_COUNTED = (
    r"visit\w*|views?|viewed|hits?|accessed|counter|online|comments?|likes?|shares|downloads?|queries"
    r"|besucher\w*|aufrufe|zugriffe|vues|vistas|просмотр\w*|посетител\w*|访问\w?|浏览\w?|閲覧\w?|アクセス\w?|ভিজিটর|copyright"
)
_COUNT = r"\d++(?:[,.]\d{3})*+(?![.,]\d| ?%)"  # a whole number: "Online 4.5%" is a rate
COUNTER = re.compile(
    rf"(?:\b(?:{_COUNTED})|©)(?: (?:number|no|count|today|since))?[\s:：#.|]*{_COUNT}(?:[-–]\d+)?"
    rf"|(?<![\d,.]){_COUNT}(?:st|nd|rd|th)? (?:page ?|users? |unique )?(?:{_COUNTED}|times|\w+ ago)\b"
    r"|\bin [\d.,]+ ?(?:ms|sec|seconds)\b"
)
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[-−$€£¥₹৳]?\d+(?:[.,]\d+)*(?: ?%)?")
_DECIMAL = re.compile(r"\.(?<=\d\.)\d")
_RATE = re.compile(r"\d(?<![\d.,]\d)\d*+(?:[.,]\d++ ?%| ?%|\.\d++(?!\.\d))")


def split_figures(text: str) -> tuple[str, list[str]]:
    """The text less its stamps, and its figures in order."""
    lines = text.split("\n")
    figures: list[str] = []
    loose: list[str] = []
    for place, line in enumerate(lines):
        if len(line) > _SHORT_LINE and CELL not in line and len(text) > 4 * _SHORT_TEXT:
            if "%" in line or _DECIMAL.search(line):
                figures += _RATE.findall(line)
        elif _DIGIT.search(line):
            lines[place] = line = COUNTER.sub(" ", DATE.sub(" ", line.lower()))
            for number in _NUMBER.findall(line):
                (loose if number.isdigit() and CELL not in line else figures).append(number)
    # In a text of some length, a whole number or two is more likely a counter in words that we do not know.
    return "\n".join(lines), figures + loose if len(loose) > 2 or len(text) < _SHORT_TEXT else figures

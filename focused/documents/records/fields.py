"""Names the values in a record: by their labels, their columns' headings, or else what the markup calls them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from focused.documents.forms.vocabulary import words_of
from focused.documents.records.elements import HEADINGS, INLINE, Element

MAX_LABEL = 40  # characters

_LABEL_CLASS = re.compile(r"(?i)(?:label|lbl|key|field-?name)\b")
_WRITTEN_LABEL = re.compile(
    rf"(?:^|(?<=[,;|·•.] )|(?<= [-–—] ))([^\W\d][^:：,;|·•.]{{0,{MAX_LABEL}}}?) ?(?::(?= |$)|：)"
)
_SEPARATORS = " ,;|·•-–—:：/"
# A class names a value if it is made of words, none of which says how the value looks or where it stands.
_WORDS = re.compile(r"[A-Za-z][a-z]{2,}(?:(?:[-_][A-Za-z]|[A-Z])[a-z]+){0,2}")
_STYLE_WORDS = frozenset(
    "active align badge base block body bold border box btn button card cell center clearfix col color column container"  # noqa: SIM905
    " content cursor data field flex fluid font full grid hidden holder info inline inner item items justify large"
    " leading left link list muted normal overflow overlay relative right rounded row shadow size small text tight"
    " tracking transition truncate val value wrap wrapper".split()
)
_USUAL_NAMES = re.compile(
    r"(?i)(?<![a-z])(?:price|date|author|rating|description|excerpt|summary|subtitle|title|sku)(?![a-z])"
)
_CLASS_PREFIX = re.compile(r"(?i)^(?:.*__|(?:(?:views|field|name|card|item|result|record|product|entry|post)[-_]+)+)")

Run = Sequence[Element | str]  # the siblings that make one record


class FieldValue(NamedTuple):
    name: str
    text: str
    is_labelled: bool = False
    is_link: bool = False


class _Label(NamedTuple):
    text: str


def learn_labels(pages: Iterable[Element]) -> frozenset[str]:
    """The texts that name a value again and again, though no markup says that they are labels."""
    counts: Counter[str] = Counter()
    for parent in (element for page in pages for element in page.descendants()):
        for line in (child for child in parent.children if isinstance(child, str)):
            counts.update(_WRITTEN_LABEL.findall(" ".join(line.split())))
        # A label that has its value beside it elsewhere has none where it stands alone.
        parts = [child for child in parent.children if (child if isinstance(child, str) else child.text).strip()]
        if len(parts) > 1 and isinstance(first := parts[0], Element) and first.tag in INLINE and first.text[-1] == ":":
            counts[first.text] += 1
        # Rows of a name and a value each have another name, while the rows of a list of records repeat their values.
        names = [name for child in parent.elements if (name := _first_of_two(child))]
        if len(set(names)) == len(names) > 1:
            counts.update(names * (parent.tag != "ol"))
    return frozenset(text for text, count in counts.items() if count > 2)


def _first_of_two(element: Element) -> str:
    parts = [child for child in element.children if (child if isinstance(child, str) else child.text).strip()]
    if len(parts) != 2 or isinstance(first := parts[0], str) or not (first.column or "1").isdecimal():
        return ""
    is_plain = first.tag not in {"a", "i", "em", "mark", *HEADINGS} and not any(
        e.tag == "a" for e in first.descendants()
    )
    return first.text if is_plain and len(first.text) <= MAX_LABEL and not any(map(str.isdigit, first.text)) else ""


def values_in(run: Run, labels: frozenset[str]) -> list[FieldValue]:
    """In order. A label takes the value that follows it."""
    values: list[FieldValue] = []
    label = None
    for token in _Reader(labels).tokens(run, "", is_link=False):
        if isinstance(token, _Label):
            label = token.text.strip(_SEPARATORS)
            continue
        if (text := token.text.strip(" ,;|·•:：")) and (label or any(map(str.isalnum, text))):
            values.append(FieldValue(label, text, True) if label else token._replace(text=text))
        label = None
    return values


def fields_of(values: Iterable[FieldValue]) -> dict[str, str]:
    """Values with the same label are joined, and those with none are numbered: `text`, `text 2`."""
    fields: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for name, text, is_labelled, is_link in values:
        name = name or ("title" if is_link and "title" not in fields else "text")
        counts[name] += 1
        if name in fields and (is_labelled or name not in ("text", "title")):
            fields[name] += f"; {text}"
        else:
            fields[f"{name} {counts[name]}" if name in fields else name] = text
    return fields


class _Reader:
    def __init__(self, labels: frozenset[str]) -> None:
        self.labels = labels

    def tokens(self, run: Run, name: str, is_link: bool) -> Iterator[FieldValue | _Label]:
        """Inline elements are values of their own, unless they stand in a sentence or after a label."""
        is_sentence = any(
            self._is_label(run, at) if isinstance(part, Element) else any(map(str.isalnum, part))
            for at, part in enumerate(run)
            if isinstance(part, str) or part.tag in INLINE
        )
        line = previous = term = ""
        for at, part in enumerate(run):
            if isinstance(part, str):
                line += part
                continue
            is_label = self._is_label(run, at)
            stands_alone = is_label or not is_sentence or (part.tag == "a" and not at and not name)
            if part.tag in INLINE and not (stands_alone and part.tag != "mark") and not self._has_structure(part):
                line += part.spaced_text
                continue
            yield from self._line(line, name, is_link)
            line = ""
            if is_label:
                yield _Label(part.text)
                if (
                    part.text[-1] == ":"
                    and part.text in self.labels
                    and not (part.tag in INLINE and _following(run, at))
                ):
                    yield FieldValue("", "")
            elif part.tag == "dd" and term and previous == "dd":  # a term may have several values
                yield from (_Label(term), FieldValue("", part.text))
            else:
                yield from self._element(part, name, is_link or part.tag == "a")
            previous, term = part.tag, part.text if part.tag == "dt" and is_label else term
        yield from self._line(line, name, is_link)

    def _element(self, element: Element, name: str, is_link: bool) -> Iterator[FieldValue | _Label]:
        if element.column and not element.column.isdecimal():
            yield FieldValue(element.column, element.text, True)
        elif (element.tag in ("dd", "td") and not self._has_labels(element)) or element.tag in HEADINGS:
            inner = list(element.descendants())
            is_card = any(each.tag in HEADINGS or each.tag == "table" for each in inner)
            if element.tag == "td" and (is_card or not self.labels.isdisjoint(_WRITTEN_LABEL.findall(element.text))):
                yield from self.tokens(element.children, "", is_link)
            else:
                is_link = is_link or any(each.tag == "a" and each.text == element.text for each in inner)
                yield FieldValue(
                    _name_of(element) or (element.column and f"column {element.column}"), element.text, False, is_link
                )
        elif element.text:
            yield from self.tokens(element.children, _name_of(element) or name, is_link)

    def _line(self, line: str, name: str, is_link: bool) -> Iterator[FieldValue | _Label]:
        """Splits `Genus: Acropora, Locality: Fiji` at its labels."""
        text, start = " ".join(line.split()), 0
        for match in (match for match in _WRITTEN_LABEL.finditer(text) if match[1] in self.labels):
            if text[start : match.start()].strip(_SEPARATORS):
                yield FieldValue(
                    name, text[start : match.start()].removesuffix(". ").removesuffix(" - "), False, is_link
                )
            yield _Label(match[1])
            start = match.end()
        if text[start:].strip(_SEPARATORS):
            yield FieldValue(name, text[start:], False, is_link)

    def _is_label(self, run: Run, at: int) -> bool:
        if isinstance(element := run[at], str):
            return False
        text = element.text
        if len(text) > MAX_LABEL or ": " in text or not any(map(str.isalpha, text)):
            return False
        if element.tag == "a" or not (element.column or "1").isdecimal():
            return False
        if element.tag in ("dt", "th") and any(each.tag == "a" for each in element.descendants()):
            return False
        is_marked = element.tag in ("dt", "th", "label") or _LABEL_CLASS.search(element.attributes.get("class", ""))
        following = _following(run, at)
        if element.tag in ("dt", "th") and any(_is_value_cell(each) for each in run[at + 1 : at + 3]):
            return True
        has_colon = text[-1] in ":：" or (following.startswith((":", "：")) and element.tag not in ("i", "em", "mark"))
        return has_colon or (bool(following) and (bool(is_marked) or text in self.labels))

    def _has_labels(self, element: Element) -> bool:
        return any(
            self._is_label(outer.children, at)
            for outer in (element, *element.descendants())
            for at in range(len(outer.children))
        )

    def _has_structure(self, element: Element) -> bool:
        return any(each.tag not in INLINE for each in element.elements) or self._has_labels(element)


def _following(run: Run, at: int) -> str:
    return "".join(each if isinstance(each, str) else each.text for each in run[at + 1 : at + 6]).strip()


def _is_value_cell(part: Element | str) -> bool:
    return isinstance(part, Element) and part.tag in ("dd", "td")


def _name_of(element: Element) -> str:
    attributes = element.attributes
    if stated := attributes.get("itemprop") or attributes.get("data-label") or attributes.get("data-field"):
        return stated[:MAX_LABEL]
    if element.tag in HEADINGS or element.tag in ("legend", "summary"):
        return "title"
    for name in (_CLASS_PREFIX.sub("", name) for name in attributes.get("class", "").split()):
        if _WORDS.fullmatch(name) and _STYLE_WORDS.isdisjoint(words_of(name)):
            return name[:MAX_LABEL]
    usual = _USUAL_NAMES.findall(attributes.get("class", ""))
    return usual[-1].lower() if usual else "date" if element.tag == "time" else ""

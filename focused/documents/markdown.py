"""A document's blocks as CommonMark, with GitHub's tables and strike-through, and formulas between dollar signs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote, urljoin

from focused.core.blocks import Block, Cell, Code, Figure, Formula, Heading, ItemList, Paragraph, Quote, Span, Table
from focused.core.document import Document

_MAX_NESTING = 6  # of inline markup
_SCHEMES = ("http://", "https://", "ftp://", "mailto:", "tel:")
# Only what could be read as markup is escaped, so task_done() and 2 * 3 stay as they are.
_MARKUP = re.compile(
    r"[`\[\]]|\\(?![^\W_]| )|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])"
    r"|<(?![ \d=])|<(?=[^\s<]*@)|&(?=#?\w+;|#?\w*$)|~(?=~|$)|(?<=~)~"
)
_LINE_MARKUP = re.compile(r"(?m)^(\d{1,9}(?=[.)](?: |$)))|^(?=#{1,6}(?: |$)|[>|]|[-+*](?: |$)|[-=:][-=:| ]*$)")
_BACKTICKS = re.compile("`+")
_DELIMITERS = {"strong": "**", "emphasis": "*"}


def markdown(document: Document) -> str:
    return Writer(document.base or document.url).blocks(document.blocks)


@dataclass(frozen=True, slots=True)
class Writer:
    base: str  # what addresses are relative to

    def blocks(self, blocks: Iterable[Block]) -> str:
        parts, is_second_list = [], False
        last: Block | None = None
        for block in blocks:
            is_second_list = isinstance(last, ItemList) and not is_second_list  # with the same marks, two would join
            if text := self._list(block, is_second_list) if isinstance(block, ItemList) else self.block(block):
                parts.append(text)
                last = block
        return "\n\n".join(parts)

    def block(self, block: Block) -> str:
        match block:
            case Heading():
                text = self._inline(block.text, block.spans).replace("\n", " ")
                return f"{'#' * block.level} {text[:-1]}\\#" if text.endswith("#") else f"{'#' * block.level} {text}"
            case Paragraph():
                lines = filter(None, map(str.strip, self._inline(block.text, block.spans).split("\n")))
                return _LINE_MARKUP.sub(lambda match: f"{match[1] or ''}\\", "  \n".join(lines))
            case Code():
                fence = "`" * max(3, _longest_backticks(block.text) + 1)
                return f"{fence}{block.language}\n{block.text}\n{fence}"
            case Formula():
                return f"$${block.text}$$"
            case Figure():
                url = self._absolute(block.source)
                picture = f"![{_escaped(block.alt)}]({url})" if url else ""
                return "\n\n".join(filter(None, (picture, self.block(Paragraph(block.caption)))))
            case Quote():
                return "\n".join(f"> {line}" if line else ">" for line in self.blocks(block.blocks).split("\n"))
            case ItemList():
                return self._list(block, is_second=False)
            case Table():
                return "\n".join([self.table_head(block), *map(self.row, block.rows[min(block.header_rows, 1) :])])

    def _list(self, block: ItemList, is_second: bool) -> str:
        items = []
        for number, item in enumerate(block.items, block.start or 0):
            mark = "-*"[is_second] + " " if block.start is None else f"{number}{'.)'[is_second]} "
            first, *rest = self.blocks(item).split("\n")
            items.append("\n".join([mark + first, *(line and " " * len(mark) + line for line in rest)]))
        return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)

    def table_head(self, table: Table) -> str:
        """The caption, the first header row or else an empty one, and the line under it."""
        width = max(map(len, table.rows), default=1)
        header = table.rows[0] if table.header_rows else []
        lines = f"{self.row([*header, *[Cell('')] * (width - len(header))])}\n|{' --- |' * width}"
        return f"{self.block(Paragraph(table.caption))}\n\n{lines}" if table.caption else lines

    def row(self, row: Sequence[Cell]) -> str:
        """A heading is repeated over each column that it spans. A value stands only in the first."""
        texts = (
            "" if column and cell is row[column - 1] and not cell.is_header else self._inline(cell.text, cell.spans)
            for column, cell in enumerate(row)
        )
        return "| " + " | ".join(text.replace("|", "\\|").replace("\n", " ") for text in texts) + " |"

    def _inline(self, text: str, spans: Sequence[Span]) -> str:
        return self._marked(text, 0, len(text), _merged(spans)[::-1], ()) if spans else _escaped(text)

    def _marked(self, text: str, place: int, end: int, waiting: list[Span], outer: tuple[str, ...]) -> str:
        """`text[place:end]`, with those of the waiting spans that start in it."""
        parts: list[str] = []
        while waiting and (waiting[-1].start < end or waiting[-1].end <= end):
            span = waiting.pop()
            if span.start < place or span.kind in outer or len(outer) > _MAX_NESTING:
                continue
            if span.start > place:
                parts.append(_escaped(text[place : span.start]))
            place = min(span.end, end)
            marked = self._span(text, span._replace(end=place), waiting, outer, parts[-1][-1:] if parts else "")
            if marked.startswith("[") and parts and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "\\!"
            parts.append(marked)
        return "".join(parts) + _escaped(text[place:end])

    def _span(self, text: str, span: Span, waiting: list[Span], outer: tuple[str, ...], written: str) -> str:
        """`written` is the last character of the Markdown before it."""
        start, end, kind, value = span
        if kind == "struck":
            lead = " " if text[max(start - 1, 0) : start].strip() or written == "~" else ""
            return f"{lead}~~{_escaped(value)}~~{' ' if text[end : end + 1].strip() else ''}"
        if kind == "formula":
            return f"${text[start:end]}$" if "<" not in text[start:end] else f"${text[start:end].replace('<', '< ')}$"
        if kind == "code" and written != "`":
            return _code_span(text[start:end])
        if kind == "link" and (url := self._absolute(value)):
            return f"[{self._marked(text, start, end, waiting, (*outer, kind))}]({url})"
        can_stress = kind in _DELIMITERS and written != "*" and _stands_apart(text, start, end)
        inner = self._marked(text, start, end, waiting, (*outer, *_DELIMITERS) if can_stress else (*outer, kind))
        return f"{_DELIMITERS[kind]}{inner}{_DELIMITERS[kind]}" if can_stress else inner

    def _absolute(self, reference: str) -> str:
        """Empty for an address that leads nowhere or would run a script."""
        try:
            url = urljoin(self.base, reference.strip())
        except ValueError:
            return ""
        return quote(url, "%/:?#@!$&'*+,;=", errors="replace") if url.lower().startswith(_SCHEMES) else ""


def _merged(spans: Sequence[Span]) -> list[Span]:
    """Touching spans of one kind as one, and a link that fills a piece of code around that code."""
    merged: list[Span] = []
    for span in spans:
        last = merged[-1] if merged else None
        if last and last.end == span.start and last[2:] == span[2:] and span.kind not in ("struck", "formula"):
            merged[-1] = last._replace(end=span.end)
        elif last and last[:3] == (span.start, span.end, "code") and span.kind == "link":
            merged.insert(-1, span)
        else:
            merged.append(span)
    return merged


def _stands_apart(text: str, start: int, end: int) -> bool:
    """CommonMark reads asterisks as emphasis reliably only at the edges of words."""
    return not text[max(start - 1, 0) : start].isalnum() and not text[end : end + 1].isalnum()


def _code_span(code: str) -> str:
    fence, padding = "`" * (_longest_backticks(code) + 1), " " if "`" in code[:1] + code[-1:] else ""
    return f"{fence}{padding}{code}{padding}{fence}"


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)

"""A page as a plain tree of what its reader sees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

INLINE = frozenset(
    "a abbr b bdi cite code data em font i ins kbd label mark nobr q small span strong time tt u var".split()  # noqa: SIM905
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_MARGIN = re.compile(r"(?i)\b(?:nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|pager|pagination|facets?)\b")
_STATE = re.compile(r"(?i)\d+|[-_]*(?:alt(?:ernat(?:e|ing))?|odd|even|first|last|active|selected|featured)\b")


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    children: list["Element | str"] = field(default_factory=list)
    column: str = ""  # a table cell's heading, or its number

    @cached_property
    def spaced_text(self) -> str:
        """Its text, with a space around each block."""
        inner = "".join(child if isinstance(child, str) else child.spaced_text for child in self.children)
        return inner if self.tag in INLINE else f" {inner} "

    @cached_property
    def text(self) -> str:
        return " ".join(self.spaced_text.split())

    @cached_property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    @cached_property
    def shape(self) -> str:
        """What it shares with the same element of other records. Rows and items differ too much in their classes."""
        if self.tag == "tr":
            return "tr" if len(self.elements) > 1 else "tr.wide"
        classes = _STATE.sub("", self.attributes.get("class", "")).split() if self.tag != "li" else []
        return f"{self.tag}.{classes[0]}" if classes else self.tag

    @property
    def is_margin(self) -> bool:
        names = " ".join(self.attributes.get(name, "") for name in ("class", "id", "role"))
        is_named = self.tag not in ("html", "body", "main", "form") and _MARGIN.search(names) and len(self.text) < 3000
        return self.tag in ("nav", "footer", "aside") or bool(is_named)

    def descendants(self) -> Iterator["Element"]:
        stack = self.elements[::-1]
        while stack:
            yield (element := stack.pop())
            stack += element.elements[::-1]

"""Menus, footers, sidebars and notices, as their tags, roles and names show them."""

import re
from functools import lru_cache
from itertools import accumulate

from focused.documents.html.layout import Layout

LANDMARKS = frozenset((
    "nav", "aside", "footer", "dialog", "search", "navigation", "banner", "contentinfo", "complementary", "menu",
))  # fmt: skip
LANDMARK_NAME = re.compile(
    r"(?i)nav(?!-(?:tabs|pills))|menu|footer|side-?bar|breadcrumb"
    r"|cookie|consent|share|related|comment|newsletter|subscri"
)
NOTICE_NAME = re.compile(r"(?i)footer|cookie-?(?:banner|notice|bar|law)|consent|modal")
_NOTE_NAME = re.compile(r"(?i)note\b|\btip\b|warning|caution|danger|admonition|callout")  # an aside within the text


def outside_landmarks(layout: Layout, kept: list[bool], names: re.Pattern[str]) -> list[bool]:
    """For each segment, whether it stands outside the menus, footers and sidebars that hold no main text."""
    before, outside, done = [0, *accumulate(kept)], [True] * len(kept), 0
    proven: set[str | None] = set()  # the classes of boxes that hold main text, such as a thread's earlier comments
    for box in layout.boxes[2:]:
        if box.start < done or box.end == box.start:
            continue
        classes = (attributes := box.attributes).get("class")
        if before[box.start] < before[box.end]:
            proven.add(classes or "")
        elif box.tag == "aside" and _NOTE_NAME.search(f"{classes} {attributes.get('role')}"):
            continue
        elif box.tag in LANDMARKS or (
            attributes
            and classes not in proven
            and _is_named(attributes.get("role"), classes, attributes.get("id"), names)
        ):
            outside[box.start : box.end], done = [False] * (box.end - box.start), box.end
    return outside


@lru_cache(maxsize=20_000)
def _is_named(role: str | None, classes: str | None, name: str | None, names: re.Pattern[str]) -> bool:
    return role in LANDMARKS or names.search(f"{classes} {name}") is not None

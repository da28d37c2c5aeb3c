"""What a fetched file says, whatever its format. It is parsed once, and every later stage shares the result."""

import re
from dataclasses import dataclass, field

from focused.core.blocks import CELL, Block
from focused.core.reasons import Reason

MAX_LINKS = 100_000  # of one document; later ones are left out
MAX_ANCHOR = 300  # characters
CONTEXT = 120  # characters on each side of a link

_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


@dataclass(slots=True)
class Link:
    url: str  # canonical
    anchor: str = ""  # its text, or an image's alt text
    context: str = ""  # the text around it
    heading: str = ""  # the heading above it
    in_main: bool = True  # False in menus, footers and the like
    nofollow: bool = False  # rel=nofollow, ugc or sponsored: the page does not vouch for it


@dataclass(slots=True)
class Field:
    name: str
    kind: str  # text, select, checkbox, hidden, password, submit, ...
    label: str = ""
    value: str = ""
    options: list[tuple[str, str]] = field(default_factory=list)  # (value, label)


@dataclass(slots=True)
class Form:
    action: str
    method: str  # GET or POST
    fields: list[Field]
    text: str = ""  # its visible words
    markup: str = ""  # the words of its own and its fields' attributes: id, class, role, placeholder
    postbacks: list[tuple[str, str, str]] = field(default_factory=list)  # ASP.NET's links: (text, target, argument)


@dataclass(slots=True)
class Media:
    url: str
    kind: str  # image, audio or video
    text: str = ""  # alt text or caption


@dataclass(slots=True)
class Document:
    url: str
    content_type: str  # told from the bytes, with no parameters
    title: str = ""
    text: str = ""  # the main text, with a blank line between paragraphs, headings and tables
    margins: str = ""  # the rest of the visible text: menus, footers, addresses
    language: str | None = None  # ISO 639-1 where there is such a code
    locales: list[str] = field(default_factory=list)  # declared language and region tags, as written
    links: list[Link] = field(default_factory=list)  # in document order, each URL once
    frames: list[str] = field(default_factory=list)  # those of the links that are shown inside this page
    routes: list[Link] = field(default_factory=list)  # links to `#/` routes, which only a browser can show
    redirect: str | None = None  # where the page sends a browser, if that is all that it does
    canonical: str | None = None  # the address that it gives itself
    feeds: list[str] = field(default_factory=list)
    forms: list[Form] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    noindex: bool = False
    nofollow: bool = False
    published: str | None = None  # ISO date
    licence: str | None = None
    licence_files: list[str] = field(default_factory=list)  # the URLs of its RSL terms
    permissions: dict[str, bool] = field(default_factory=dict)  # by use, such as ai-train, whether it is allowed
    wall: Reason | None = None  # what stands in place of the page
    is_shell: bool = False  # next to empty until its scripts run
    unreadable: str | None = None  # why a sound file has no text: scanned, encrypted or media
    encoding: str = "utf-8"  # the Python codec of an HTML page, in which its forms are submitted
    blocks: list[Block] = field(default_factory=list)  # the main content, of which `text` is the plain view
    base: str = ""  # what the addresses in the blocks are relative to, where that is not `url`
    author: str | None = None
    description: str | None = None
    modified: str | None = None  # ISO date of the last change
    is_index: bool = False  # a list of links to other pages, with little content of its own
    ocr: bool = False  # some of its text was recognised in scanned pages, and may be misread

    @property
    def word_count(self) -> int:
        """As in word processors, each Chinese or Japanese character counts as a word."""
        text = self.text.replace(CELL, " ")
        spaced, characters = (text, 0) if text.isascii() else _UNSPACED.subn(" ", text)
        return len(spaced.split()) + characters

    @property
    def tdm_reserved(self) -> bool | None:
        """Whether it opts out of text and data mining or of AI training. None if neither is stated."""
        stated = [self.permissions[use] for use in ("tdm", "ai-train") if use in self.permissions]
        return not all(stated) if stated else None

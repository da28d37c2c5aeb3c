"""The binary features of a link, called cues. A cue is `zone:word`, such as `anchor:catalogue`."""

import re
from itertools import islice
from urllib.parse import unquote

from focused.core.document import Link
from focused.core.urls import host_of, site_of
from focused.core.words import stems
from focused.documents.forms.vocabulary import concepts_in, words_of

MAX_WORDS = 8  # of each zone
TOPICAL = 0.4  # the similarity from which a link's words are on topic

# The lifts that the rankers start from. Words for searching and for databases suggest a form, while a link in a long
# list leads to an article, and files hold no forms.
PRIORS = {
    "anchor:#search": 12.0,
    "anchor:#database": 12.0,
    "url:#search": 8.0,
    "url:#database": 8.0,
    "around:#search": 1.5,
    "around:#database": 1.5,
    "place:frame": 12.0,
    "topic:near": 1.5,
    "crowd:3": 0.7,  # 4 to 7 links
    "crowd:4": 0.4,
    "crowd:5": 0.25,
    "type:file": 0.01,
}

_EXTENSION = re.compile(r"\.([a-z0-9]{2,5})$")
_FILES = frozenset({"pdf", "doc", "docx", "xls", "xlsx", "csv", "txt", "ppt", "pptx", "ps", "rtf", "xml", "json"})


def kind_of(url: str) -> tuple[str, str]:
    """The directory and the extension, which the items of a list share."""
    folder, _, name = url.partition("?")[0].split("/", 3)[3].rpartition("/")
    return folder, match[1] if (match := _EXTENSION.search(name.lower())) else ""


def link_cues(link: Link, similarity: float, crowd: int, language: str | None) -> list[str]:
    """The cues of a link within a site. `crowd` counts the links of its kind on its page."""
    folder, extension = kind_of(link.url)
    path, _, query = link.url.partition("?")
    name = path.rpartition("/")[2].removesuffix(f".{extension}")
    return [
        *_zone("folder", unquote(folder), language),
        *_zone("url", unquote(f"{name or folder.rpartition('/')[2]} {query}"), language),
        f"type:{'file' if extension in _FILES else extension}{'?' if query else ''}",
        f"crowd:{min(crowd.bit_length(), 5)}",
        f"place:{'main' if link.in_main else 'margin'}",
        *_words(link, similarity, language),
    ]


def site_cues(link: Link, similarity: float, language: str | None) -> list[str]:
    """The cues of a link to another site."""
    host = host_of(link.url)
    return [
        *_zone("url", f"{host} {unquote(link.url.split('/', 3)[3])}", language),
        f"domain:{site_of(host)}",
        *_words(link, similarity, language),
    ]


def _words(link: Link, similarity: float, language: str | None) -> list[str]:
    return [
        *_zone("anchor", link.anchor, language),
        *_zone("around", f"{link.heading} {link.context.replace(link.anchor, ' ')}", language),
        f"topic:{'near' if similarity >= TOPICAL else 'far'}",
    ]


def _zone(zone: str, text: str, language: str | None) -> list[str]:
    """The first few stems, and the concepts that any word names."""
    words = words_of(text[:300])
    concepts = [f"#{concept}" for word in words for concept in concepts_in(word)]
    return [f"{zone}:{cue}" for cue in dict.fromkeys([*islice(stems(" ".join(words), language), MAX_WORDS), *concepts])]

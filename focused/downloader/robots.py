"""A host's robots.txt, read as RFC 9309 says."""

import math
import re
from collections.abc import Iterator

from protego import Protego

from focused.documents.permissions import Permissions, from_preferences, merge, most_specific

MAX_BYTES = 512 * 1024  # The rest is not read. The RFC asks for at least 500 KiB.
LONGEST_CRAWL_DELAY = 24 * 3600.0

_LINE = re.compile(r"(?m)^[ \t]*([A-Za-z-]++)[ \t]*+:[ \t]*([^#\n]*)")
_AGENT = re.compile(r"(?im)^[ \t]*user-agent[ \t]*:[ \t]*([a-z_-][\w-]*)[^\r\n]*")
_US = "us"  # Our groups are renamed to this before Protego reads them.
_SIGNALS = ("content-signal", "content-usage")
_OUTSIDE_GROUPS = ("sitemap", "license", "host")


def is_unreachable(status: int) -> bool:
    """Whether this status forbids all fetching. The RFC lets a 429 allow everything, but that would be impolite."""
    return status >= 500 or status == 429


def rules_text(status: int, body: bytes) -> str:
    """A missing file, like one behind too many redirects, has no rules."""
    if not 200 <= status < 300:
        return ""
    codec = "utf-16" if body.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    text = re.sub(b"^\xef(\xbb\xbf?)?", b"", body[:MAX_BYTES]).decode(codec, "replace")
    text = re.sub(r"\r\n?", "\n", text)
    return text.rpartition("\n")[0] if len(body) > MAX_BYTES else text  # A cut rule would mean something else.


class Robots:
    """The rules for the first of `tokens` that a group names, or else those for `*`."""

    def __init__(self, text: str, *tokens: str) -> None:
        named = {name.lower() for name in _AGENT.findall(text)}
        token = next((token.lower() for token in tokens if token.lower() in named), "*")
        # A group is ours if it names our whole token. Protego alone would take `focus` for `focused`.
        text = _AGENT.sub(lambda line: f"User-agent: {_US if line[1].lower() == token else '0'}", text)
        self._rules = Protego.parse(text)
        self.sitemaps = list(self._rules.sitemaps)
        delay = self._rules.crawl_delay(_US) or 0.0
        self.crawl_delay = min(delay, LONGEST_CRAWL_DELAY) if delay > 0 and math.isfinite(delay) else 0.0
        lines = [(name.lower(), value.strip()) for name, value in _LINE.findall(text)]
        self.licences = [value for name, value in lines if name == "license"]
        self._signals = list(_signals(lines, "*" if token == "*" else _US))

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url.partition("#")[0], _US)

    def permissions(self, url: str) -> Permissions:
        """What the Content-Signal and Content-Usage lines of our group say of this URL."""
        return merge(*(most_specific([rule for name, rule in self._signals if name == kind], url) for kind in _SIGNALS))


def _signals(lines: list[tuple[str, str]], agent: str) -> Iterator[tuple[str, tuple[str, Permissions]]]:
    """The signals in the agent's groups, each with its path. One that comes before any group is for every agent."""
    applies, in_heading = True, False
    for name, value in lines:
        if name == "user-agent":
            applies, in_heading = (applies and in_heading) or value == agent, True
        elif name not in _OUTSIDE_GROUPS:
            in_heading = False
            if applies and name in _SIGNALS:
                path, *rest = value.split(None, 1) if value.startswith(("/", "*")) else ("/", value)
                yield name, (path, from_preferences("".join(rest)))

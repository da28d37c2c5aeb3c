"""A host's robots.txt, read as RFC 9309 says."""

import math
import re

from protego import Protego

MAX_BYTES = 512 * 1024  # The rest is not read. The RFC asks for at least 500 KiB.
LONGEST_CRAWL_DELAY = 24 * 3600.0

_AGENT = re.compile(r"(?im)^[ \t]*user-agent[ \t]*:[ \t]*([a-z_-][\w-]*)[^\r\n]*")
_TDM_SIGNAL = re.compile(r"(?im)^[ \t]*content-(?:signal|usage)[ \t]*:[ \t]*[^/#\s][^#\r\n]*")
_TRAINING = re.compile(r"(?i)\b(?:ai-train|train-ai)\s*=\s*([yn])")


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
    def __init__(self, text: str, token: str) -> None:
        # A group is ours if it names our whole token. Protego alone would take `focus` for `focused`.
        text = _AGENT.sub(lambda line: f"User-agent: {token if line[1].lower() == token.lower() else '0'}", text)
        self._rules, self._token = Protego.parse(text), token
        self.sitemaps = list(self._rules.sitemaps)
        delay = self._rules.crawl_delay(token) or 0.0
        self.crawl_delay = min(delay, LONGEST_CRAWL_DELAY) if delay > 0 and math.isfinite(delay) else 0.0
        training = _TRAINING.search(" ".join(_TDM_SIGNAL.findall(text)))
        self.tdm_reserved = training[1] in "nN" if training else None

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._token)

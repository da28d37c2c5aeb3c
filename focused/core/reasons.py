"""Every way in which a link is not fetched or a page is not kept."""

from enum import StrEnum
from typing import Self


class Explained(StrEnum):
    """The value is what files, stats and commands show; `meaning` explains it."""

    meaning: str

    def __new__(cls, value: str, meaning: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.meaning = value, meaning
        return member


class Reason(Explained):
    # Not fetched
    OFF_DOMAIN = "off_domain", "outside the crawl's domains"
    EXCLUDED = "excluded", "excluded by a domain or URL pattern"
    TOO_DEEP = "too_deep", "beyond the depth limit"
    PRIVATE_ADDRESS = "private_address", "a private, loopback or link-local address"
    TRAP = "trap", "a crawler trap"
    SOCIAL = "social", "a social site's share or login link"
    LOGOUT = "logout", "a link that would end the session"
    UNWANTED_TYPE = "unwanted_type", "a kind of file that the crawl does not read"
    ROBOTS = "robots", "disallowed by robots.txt"
    HOST_CAP = "host_cap", "its host or site has had its share of pages"
    HOST_REFUSES = "host_refuses", "its host keeps refusing the crawler, and is left alone"
    # Asked for, but no page came
    REDIRECT = "redirect", "redirects to another URL"
    REDIRECT_LOOP = "redirect_loop", "redirects in a loop, too often, or to no usable URL"
    NOT_FOUND = "not_found", "the server has no such page"
    FORBIDDEN = "forbidden", "the server denies access"
    HTTP_ERROR = "http_error", "an HTTP status that brings no page"
    TOO_LARGE = "too_large", "larger than the size limit"
    BAD_CERTIFICATE = "bad_certificate", "its TLS certificate is not valid"
    TLS_ERROR = "tls_error", "the TLS handshake failed"
    # Failures that may pass
    ROBOTS_UNREACHABLE = "robots_unreachable", "its robots.txt could not be fetched, which closes the host"
    RATE_LIMITED = "rate_limited", "the server asks for fewer requests"
    SERVER_ERROR = "server_error", "the server failed"
    TIMEOUT = "timeout", "no whole reply within the time limit"
    DNS_ERROR = "dns_error", "its host name was not found"
    CONNECTION_ERROR = "connection_error", "the connection failed or broke off"
    # Walls
    BOT_CHALLENGE = "bot_challenge", "a bot challenge stands in place of the page"
    CONSENT_WALL = "consent_wall", "a consent wall stands in place of the page"
    LOGIN_WALL = "login_wall", "a login wall stands in place of the page"
    SOFT_404 = "soft_404", "an error page sent as a success"
    PARKED = "parked", "a parked domain"
    PLACEHOLDER = "placeholder", "one and the same notice stands in place of many pages"
    # Fetched, but not kept
    BROKEN_FILE = "broken_file", "a damaged file"
    TOO_COMPLEX = "too_complex", "reading it passes a limit on time, nesting or unpacked size"
    RENDER_ERROR = "render_error", "the browser could not render it"
    NO_TEXT = "no_text", "it has no text, or none until its scripts run"
    NOINDEX = "noindex", "its robots tag or header says noindex"
    OPTED_OUT = "opted_out", "it refuses a use that FOCUSED_OPT_OUTS names"
    OFF_TOPIC = "off_topic", "not on topic"
    DUPLICATE = "duplicate", "a near-duplicate of a kept page"
    OTHER_LANGUAGE = "other_language", "in another language than those asked for"
    OTHER_COUNTRY = "other_country", "not from the countries asked for"
    LISTING = "listing", "a sitemap or feed, read only for its links"
    UNCHANGED = "unchanged", "the same as at the last visit"
    DROPPED = "dropped", "dropped by an item pipeline or a middleware"
    INTERNAL_ERROR = "internal_error", "a fault in the crawler or in a plug-in; see the log"


WALLS = frozenset(
    {Reason.BOT_CHALLENGE, Reason.CONSENT_WALL, Reason.LOGIN_WALL, Reason.SOFT_404, Reason.PARKED, Reason.PLACEHOLDER}
)
GUESSES = WALLS | {Reason.TRAP, Reason.DUPLICATE}  # which the user can overrule
NO_ANSWER = frozenset({Reason.TIMEOUT, Reason.DNS_ERROR, Reason.CONNECTION_ERROR})
TRANSIENT = NO_ANSWER | {Reason.ROBOTS_UNREACHABLE, Reason.RATE_LIMITED, Reason.SERVER_ERROR}


class Refused(Exception):
    """A link or page goes no further, for a named reason."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def __str__(self) -> str:
        return f"{self.reason.meaning} ({self.detail})" if self.detail else self.reason.meaning

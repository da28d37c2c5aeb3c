"""URL normalisation, and the names that group URLs. Twins are URLs that differ only by http, https and www."""

import re
from functools import cache, lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ada_url import join_url, normalize_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

CACHED_URLS = 10_000  # A site's pages link to much the same URLs.

_TOKEN = r"(?=[a-z]*\d)[0-9a-z]{26,}"  # A shorter value, or one with dashes, may be the id of a talk or a sitting.
_TRACKING_OR_SESSION = re.compile(
    r"(?i)(utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs(enc|mi)"
    rf"|phpsessid|jsessionid|aspsessionid\w*|cftoken|oscsid|zenid)(=|$)|(sid|session_?id)={_TOKEN}$"
)
_PATH_SESSION = re.compile(rf"(?i);((jsessionid|phpsessid)=[^/?]*|sessionid={_TOKEN}\b)")
_ROUTE = re.compile(r"(?:!/?+|/)[^#]+")
URL_WITH_PASSWORD = re.compile(r"(?i)\b(https?://)([^\s/?#:@]++):?([^\s/?#]*)@([^\s/?#,;\"'@]+)")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~")


def canonical(url: str, base: str | None = None) -> str | None:
    """The URL as a browser resolves it, less fragment, credentials, tracking and session parameters.

    A fragment stays if it is an application's route, such as `#/owls`. None if the URL is malformed or not http(s).
    """
    if base and len(url) < 300 and url.startswith(("/", "http://", "https://")) and base.find("/", 8) > 0:
        return _cached_canonical(url, origin_of(base))  # Only the origin of the base matters to these.
    return _canonical(url, base)


def _canonical(url: str, base: str | None) -> str | None:
    try:
        url = join_url(base, url) if base else normalize_url(url)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    url, _, fragment = url.partition("#")
    route = f"#{fragment}" if fragment and _ROUTE.fullmatch(fragment) else ""
    scheme, _, authority, rest = url.split("/", 3)
    if "%" in rest:
        rest = _ESCAPE.sub(_plain_escape, rest)
    path, _, query = rest.partition("?")
    if ";" in path:
        path = _PATH_SESSION.sub("", path)
    if query:
        pairs = [pair for pair in query.split("&") if pair and not _TRACKING_OR_SESSION.match(pair)]
        if "cftoken=" in query.lower():  # ColdFusion's session has two parts. On its own, `cfid` may name a page.
            pairs = [pair for pair in pairs if not pair.lower().startswith("cfid=")]
        query = "&".join(pairs)
    return f"{scheme}//{authority.rpartition('@')[2]}/{path}{'?' if query else ''}{query}{route}"


_cached_canonical = lru_cache(maxsize=CACHED_URLS)(_canonical)


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if character in _UNRESERVED else match[0].upper()


@lru_cache(maxsize=CACHED_URLS)
def key_of(url: str) -> int:
    """A signed 64-bit identity that a canonical URL shares with its http, https and www twins."""
    name = url.partition("://")[2].removeprefix("www.")
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)


def without_passwords(text: str) -> str:
    """The text, with no user name or password in its URLs."""
    return URL_WITH_PASSWORD.sub(r"\1\4", text)


def route_of(url: str) -> str:
    """`/owls` for a canonical URL that ends in `#/owls`. Only a browser can show such a page."""
    return url.partition("#")[2]


def origin_of(url: str) -> str:
    """`https://www.example.org:8443`: what a robots.txt rules over."""
    return url[: url.index("/", 8)]


def twins_of(origin: str) -> list[str]:
    """The other three origins that differ from it only by http, https and www."""
    host = origin.partition("://")[2].removeprefix("www.")
    return [
        twin for start in ("https://", "https://www.", "http://", "http://www.") if (twin := start + host) != origin
    ]


def is_public_suffix(domain: str) -> bool:
    """Whether anyone may register names under it, as with `org` or `gov.bd`."""
    return not suffix_list()(domain).domain


def host_of(url: str) -> str:
    """`example.org:8443`: the unit of politeness, shared by twins."""
    return url.split("/", 3)[2].removeprefix("www.")


def hostname_of(url: str) -> str:
    """`www.example.org`: the name or address to connect to."""
    return _without_port(url.split("/", 3)[2])


def _without_port(host: str) -> str:
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


@lru_cache(maxsize=20_000)
def site_of(host: str) -> str:
    """A host's registered domain or, where its suffix is unknown, the host."""
    return suffix_list()(_without_port(host)).top_domain_under_public_suffix or host


def is_under(hostname: str, domain: str) -> bool:
    return hostname == domain or hostname.endswith(f".{domain}")


@cache
def suffix_list() -> "TLDExtract":
    """The public suffix list that tldextract ships. It is never fetched."""
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


_ARCHIVE_COPY = re.compile(
    r"(?i)https?://(?:www\.)?(?:"
    r"(?:(?:web|wayback)\.)?archive\.org/web|(?:wayback\.)?archive-it\.org/\w+|archive\.(?:today|is|ph|md|li|fo|vn)"
    r"|arquivo\.pt/wayback|ghostarchive\.org/archive|[\w.]*(?:web-?archive|wayback|swap\.stanford)\.[\w.]+(?:/[a-z]+)*"
    r")/(?:(?:\d[\d.-]{3,}\w*|newest|oldest|[\d*]+)/)?(?:(https?)(?::|%3A)/{1,2}|(?=[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}/))(.+)"
    r"|https?://(?:www\.)?webcitation\.org/[^?]*\?(?:.*&)?url=(https?)(?::|%3A)(?:/|%2F){2}([^&]+).*"
)


def unwrap(url: str) -> str:
    """The original of a copy in the Wayback Machine or another web archive; any other URL as it is."""
    while copy := _ARCHIVE_COPY.fullmatch(url):
        scheme, rest = (copy[1] or "http", copy[2]) if copy[2] else (copy[3], unquote(copy[4]))
        if not (original := canonical(f"{scheme}://{rest}")):
            break
        url = original
    return url


_SOCIAL_ACTION = re.compile(
    r"(?i)https?://(?:[\w-]+\.)*(?:"
    r"(?:(?:facebook|twitter|x|linkedin|instagram|pinterest|reddit|tumblr|vk|xing|weibo|tiktok|youtube|digg|flipboard"
    r"|getpocket|mix|blogger|skype|buffer|bufferapp|ycombinator|evernote|instapaper|stumbleupon)\.com"
    r"|threads\.(?:net|com)|bsky\.app|t\.me|telegram\.me|line\.me|ok\.ru|pinterest\.[a-z.]{2,6}|plus\.google\.com)"
    r"/(?:v[\d.]+/|i/flow/|accounts/|uas/|cws/|widgets/|share/|social-plugins/|lineit/|spi/|app/)?"
    r"(?:share|sharer|sharearticle|sharing|share-post|intent|dialog|plugins|login|signin|signup|oauth2?|authwall|submit"
    r"|submitlink|pin/create|bookmarklet|save|add|edit|offer|clip)(?:[/?.]|$)"
    r"|(?:wa\.me|(?:api|web)\.whatsapp\.com|addtoany\.com|addthis\.com|sharethis\.com|accounts\.google\.com"
    r"|login\.microsoftonline\.com|login\.live\.com|appleid\.apple\.com)/)"
)


def is_social_action(url: str) -> bool:
    """Whether it shares a page on a social site, or logs in to one. Profiles and posts are ordinary pages."""
    return _SOCIAL_ACTION.match(url) is not None


_SEARCHED = 2048  # A longer URL is never fetched, and searching all of it could take minutes.
_LOG_OUT = (
    r"(?:user[_-]?|do[_-]?)?(?:(?:log|sign)[_-]?(?:out|off)|abmelden|ausloggen|deconnexion|cerrar[_-]sesion|uitloggen)"
)
_LOGOUT_URL = re.compile(
    rf"(?i)[/:]{_LOG_OUT}(?:\.(?:php|aspx?|ashx|jsp|cfm|cgi|pl|do|action))?/?(?:[?;]|$)"
    rf"|[?&](?:(?:a|act|action|cmd|do|mode|op|task|title|route)=(?:[\w.:/%-]*(?:[.:/]|%3A))?)?{_LOG_OUT}(?:[=&]|$)"
)
_LOGOUT_ANCHOR = re.compile(
    r"(?i)\W*(?:(?:log|sign)(?: me)?[ -]?(?:out|off)|abmelden|ausloggen|(?:se )?déconne(?:xion|cter)|cerrar sesión"
    r"|uitloggen|wyloguj(?: się)?|выйти|ログアウト|退出登录|登出|로그아웃|লগ ?আউট|تسجيل الخروج)\W*"
)
_LOGIN_URL = re.compile(
    r"(?i)(?<![a-z])(?:(?:user)?log[_-]?[io]n|sign[_-]?[io]n|sso|saml2?|oauth2?|authorize|idp)(?![a-z])"
)
_ARTICLE = re.compile(r"(?i)^[^?]*/(?:docs?|guides?|help|manual|reference|blog|tags?|wiki)/[^:?]+$")


def is_login(url: str) -> bool:
    """Whether it looks like the address of a login form."""
    return bool(_LOGIN_URL.search(url.partition("?")[0])) and not _ARTICLE.search(url[:_SEARCHED])


def is_logout(url: str, anchor: str = "") -> bool:
    """Whether following this link would end a session. A page that is only about logging out does not count."""
    rest = url[url.index("/", 8) :][:_SEARCHED]
    if not (_LOGOUT_URL.search(rest) or _LOGOUT_ANCHOR.fullmatch(anchor)):
        return False
    return not (_ARTICLE.search(rest) or rest.endswith((".html", ".htm", ".pdf")))


_EXTENSIONS = {
    "image": "apng avif bmp eps gif heic ico jfif jpe jpeg jpg png psd svg svgz tif tiff webp xbm xpm",
    "audio": "aac aif aiff flac m4a mid midi mp3 oga ogg opus ra ram wav wma",
    "video": "3gp asf avi flv m3u8 m4v mkv mov mp4 mpeg mpg ogv qt rm webm wmv",
    "other": "7z apk bin bz2 cab class css deb dll dmg doc dvi eot epub exe gz img iso jar msi otf"
    " pps ppt ps rar rpm rtf swf tar tgz torrent ttf wasm whl woff woff2 xz z zst",
}
_MEDIA_KINDS = {extension: kind for kind, extensions in _EXTENSIONS.items() for extension in extensions.split()}


def media_kind(url: str) -> str | None:
    """By its extension: image, audio, video, or other for what is never read. None if it may be readable."""
    stem, dot, extension = url.partition("?")[0].rpartition(".")
    if extension == "gz" and "sitemap" in stem.lower():
        return None
    kind = _MEDIA_KINDS.get(extension.lower()) if dot else None
    if kind and ":" in url.rpartition("/")[2].partition("?")[0]:  # /wiki/File:Reef.jpg is a page about a file.
        return None
    return kind

"""Walls: pages that stand in place of the page that was asked for. This file tells them from a single reply.

Words alone never make a wall. A reply is one if a firewall says so in its headers, or if it gives notice of a wall
and has no content of its own. Its own content is its main text, less the sentences that such a notice consists of.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focused.core.document import Document
from focused.core.reasons import Reason
from focused.documents.text import squeeze

# These count characters of text.
LONGEST_WALL = 2500
UNDER_A_HINT = 30  # This much content of its own outweighs a phrase or a title that an ordinary page may have too.
UNDER_A_HEADLINE = 250  # This much outweighs a title that only walls have. It allows for a notice in any language.

# Firewalls name their challenges in these headers, whatever the status.
_CHALLENGE_HEADERS = {
    "cf-mitigated": ("challenge",),
    "x-vercel-mitigated": ("challenge",),
    "x-amzn-waf-action": ("challenge", "captcha"),
    "sg-captcha": ("challenge",),
}
# These are on a protected site's ordinary replies too, so they count only with a status that refuses.
_FIREWALL_HEADERS = ("x-datadome", "x-dd-b", "x-kpsdk-ct")
_REFUSING = (401, 403, 405, 429, 503)
_CHALLENGE_CODE = ("_cf_chl_opt", ".captcha-delivery.com/c", "px-captcha", "anubis_challenge", "window.gokuProps")
_NOT_FOUND = (
    r"(?:page|file|document|article|content|url) (?:was |is )?not found|page (?:does not|doesn't|no longer) exists?"
    r"|page (?:cannot|can't|could not|couldn't) be found"
    r"|(?:can't|cannot|couldn't|could not) find (?:the|that|this) page"
    r"|seite (?:wurde |konnte )?(?:leider )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
    r"|página não encontrada|pagina non trovata|pagina niet gevonden|nie znaleziono strony|страница не найдена"
    r"|sayfa bulunamadı|halaman tidak ditemukan|ページが見つかりません|页面不存在|页面未找到|找不到(?:网页|页面|網頁)"
    r"|페이지를 찾을 수 없습니다|الصفحة غير موجودة|पृष्ठ नहीं मिला|(?:পৃষ্ঠাটি|পাতাটি) (?:খুঁজে )?পাওয়া যায়নি"
)


class _Signs(NamedTuple):
    """How one kind of wall shows itself. The patterns are in lower case."""

    headline: str  # A whole title or heading that only such a wall has.
    hint: str  # A whole title or heading that it shares with ordinary pages.
    phrase: str  # Its statement of what is wrong.
    vocabulary: str  # The words by which the other sentences of its notice are known.
    code: tuple[str, ...] = ()  # What the vendors of such walls put in the markup.


_SIGNS = {
    Reason.BOT_CHALLENGE: _Signs(
        headline=r"(?:are you|verify(?:ing)? (?:that )?you are) (?:a )?(?:human|robot)|(?:human|bot) verification"
        r"|robot check|checking your browser.*|pardon our interruption|ddos-guard|making sure you're not a bot"
        r"|(?:sorry, )?you have been blocked|access to this page has been denied|安全验证",
        hint=r"just a moment|one moment,? please|attention required|access denied|security check(?:point)?"
        r"|request rejected|nur einen moment|un instant|un momento",
        phrase=r"(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|'re) (?:(?:a )?human|not a (?:ro)?bot)"
        r"|checking (?:your browser|if the site connection)|enable javascript and cookies to continue"
        r"|unusual traffic from your|complete the (?:security check|captcha) (?:to|below)|incapsula incident"
        r"|please enable js and disable any ad ?blocker|dass sie (?:ein mensch|kein roboter) sind"
        r"|que vous (?:êtes (?:un )?humain|n'êtes pas un robot)|que (?:eres|es) (?:un )?(?:ser )?humano"
        r"|что вы не робот",
        vocabulary=r"\b(?:browser|javascript|cookies|captcha|(?:ro)?bots?|blocked|security|verif\w+|requests?|requested"
        r"|automated|administrator|permission|seconds|please wait|redirect\w*|(?:ray|support|incident) id|reference"
        r"|ip|cloudflare|ddos)\b",
        code=_CHALLENGE_CODE,
    ),
    Reason.CONSENT_WALL: _Signs(
        headline=r"before you continue to .*|bevor sie zu .* weitergehen|consent required",
        hint=r"before you continue|we (?:value|respect|care about) your privacy|cookie consent|your privacy choices"
        r"|bevor sie fortfahren|avant de continuer|antes de continuar|prima di continuare",
        phrase=r"\b(?:(?:we|partners|(?:web)?site) (?:\w+ )?(?:uses?|stores?)|verwende\w|nutz\w+|utili[sz]\w+|usamos"
        r"|gebruik\w*|używa\w*|använder)\b.{0,30}cookie",
        vocabulary=r"cookie|consent|privacy|personali[sz]|partners|advert|accept|agree|reject|your (?:data|choices)"
        r"|datenschutz|einwillig|zustimm|akzeptier|werbung|données|privacidad|acept|aceit|accett",
    ),
    Reason.SOFT_404: _Signs(
        headline=rf"(?:oops|sorry|error|404|\W)*(?:the |this |that |die |we )?(?:{_NOT_FOUND})(?:error|404|\W)*"
        r"|(?:error|fehler|erreur|errore|erro|ошибка) 404\W*(?:not found)?|404\W+(?:error|not found)",
        hint=r"(?:oops|sorry|error|\W)*(?:not found|nothing found|404)",
        phrase=rf"{_NOT_FOUND}|page (?:that )?you(?: are|'re| were| have)? (?:looking for|requested) (?:\w+ )?"
        r"(?:not|doesn't|cannot|can't|couldn't|no longer|been (?:re)?moved)"
        r"|requested (?:url|page) \S* ?(?:was|could) not",
        vocabulary=r"\b(?:404|sorry|oops|looking for|search\w*|home ?page|go back|(?:re)?moved|url|links?|typed?"
        r"|spelling|nothing was found|try again)\b",
    ),
    Reason.PARKED: _Signs(
        headline=r"(?:this domain|[\w-]+\.[a-z.]+) (?:name )?(?:is|may be) (?:for sale|parked)"
        r"|domain (?:name )?for sale|buy this domain|parked domain|domain (?:parking page|parked|expired)"
        r"|this account has been suspended|welcome to nginx|apache2 \w+ default page|iis windows server",
        hint=r"account suspended",
        phrase=r"domain (?:name )?(?:\S+\.\S+ )?(?:is|may be|might be) (?:for sale|available for (?:sale|purchase))"
        r"|buy this domain|this (?:domain|web ?page) (?:name )?(?:is|has been|has|was) (?:parked|expired|recently regi)"
        r"|domain (?:steht zum verkauf|kaufen)|domaine est (?:à|en) vente|dominio está (?:en|a la) venta"
        r"|домен прода[её]тся",
        vocabulary=r"\b(?:domains?|related searches|hosting|servers?|nginx|apache\w*|configur\w+|suspended|offer)\b",
        code=("sedoparking.com", "parkingcrew.net", "window.park =", "/parking-lander/", "domains/caf.js"),
    ),
    Reason.LOGIN_WALL: _Signs(
        headline=r"(?:please )?(?:log ?in|sign[ -]?in) (?:required|to (?:continue|your account))",
        hint=r"members only|subscribers only",
        phrase=r"(?:log|sign) ?in (?:or \w+ (?:\w+ )?)?to (?:continue|view|read|see|access)"
        r"|(?:must|need to) (?:be (?:logged|signed) in|(?:log|sign) ?in) to (?:continue|view|read|see|access)"
        r"|subscribe to (?:continue|keep) reading"
        r"|(?:content|page|article) is (?:only )?(?:for|available to) (?:members|subscribers)",
        vocabulary=r"\b(?:log(?:ged)? ?in|sign(?:ed)?[ -]?(?:in|up)|password|user ?name|e-?mail|account|register"
        r"|subscri\w+|remember me|session)\b",
    ),
}
_LOGIN_TITLE = (
    r"(?:\w+ )?(?:log ?[io]n|sign[ -]?[io]n)(?: to .*)?|anmeld\w+|einloggen|connexion|se connecter|iniciar? sesión"
    r"|entrar|accedi|inloggen|zaloguj(?: się)?|giriş(?: yap)?|masuk"
    r"|вход|войти|লগ ?ইন|تسجيل الدخول|ログイン|登录|登入|로그인"
)
_PARTS_OF_A_LOGIN = ("password", "hidden", "checkbox", "submit", "button", "image", "reset")
_ACCEPT = re.compile(r"(?i)accept|agree|allow|akzeptier|zustimm|einverstanden|acept|aceit|accett|akkoord|akcept")
_TITLE_PARTS = re.compile(r" [-|–—·»:]+ |: ")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。।])|\n")
_EMPTY_APPLICATION = ":is(#root, #app, #__next, #__nuxt, main):empty"


def is_challenge(status: int, headers: Mapping[str, str], body: bytes) -> bool:
    """Whether a firewall has marked this reply as its challenge."""
    if any(headers.get(name, "").lower() in values for name, values in _CHALLENGE_HEADERS.items()):
        return True
    return status in _REFUSING and (
        any(name in headers for name in _FIREWALL_HEADERS) or any(code.encode() in body for code in _CHALLENGE_CODE)
    )


def find_wall(document: Document, tree: LexborHTMLParser, markup: str) -> Reason | None:
    """The kind of wall that this page is, if it is one."""
    if len(document.text) > LONGEST_WALL:
        return None
    text = _plain(document.text or document.margins[:LONGEST_WALL])
    headings = [heading for node in tree.css("h1, h2, h3")[:20] if (heading := _plain(squeeze(node.text()))) in text]
    names = [_plain(document.title[:200]), *(heading[:200] for heading in filter(None, headings))][:3]
    parts = {part.strip(" .!?…") for name in names for part in (name, *_TITLE_PARTS.split(name))}
    sentences = [each for each in map(str.strip, _SENTENCE_END.split(text)) if each.strip(" .!?…") not in parts]
    asks_for_password = not all(map(_is_hidden, tree.css("input[type=password]")[:5]))
    # Pictures, embedded documents and what scripts have yet to bring are content too.
    shows_more = len(document.media) > 2 or bool(document.frames or tree.css_first(_EMPTY_APPLICATION))
    for reason, signs in _SIGNS.items():
        is_login = asks_for_password and reason is Reason.LOGIN_WALL
        headline = _matches(signs.headline, parts) or (is_login and _matches(_LOGIN_TITLE, parts))
        hint, code = _matches(signs.hint, parts), any(code in markup for code in signs.code)
        phrase = not shows_more and (re.search(signs.phrase, text) or (is_login and _has_only_a_login(document)))
        if phrase and reason is Reason.CONSENT_WALL:
            phrase = any(_ACCEPT.search(node.html or "") for node in tree.css("button, a, [type=submit]")[:200])
        if code and (headline or hint):
            return reason
        if headline or hint or code or phrase:
            notice = re.compile(f"{signs.phrase}|{signs.vocabulary}")
            own = sum(len(sentence) for sentence in sentences if not notice.search(sentence))
            menus = sum(len(link.anchor) + 1 for link in document.links if _plain(link.anchor) in text)
            if own <= max(UNDER_A_HEADLINE + menus if headline else UNDER_A_HINT, len(text) / 5):
                return reason
    return None


def _matches(pattern: str, names: set[str]) -> bool:
    return any(re.fullmatch(pattern, name) for name in names)


def _has_only_a_login(document: Document) -> bool:
    """Whether it has next to no links, and asks for nothing but a name and a password."""
    others = [field for form in document.forms for field in form.fields if field.kind not in _PARTS_OF_A_LOGIN]
    return len(document.links) < 5 and len(others) <= 1


def _is_hidden(field: LexborNode) -> bool:
    """Many sites keep a login form out of sight on every page."""
    node: LexborNode | None = field
    while node and node.is_element_node:
        if "hidden" in node.attrs or "display:none" in (node.attrs.get("style") or "").replace(" ", ""):
            return True
        node = node.parent
    return False


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")

"""Pages that stand in place of the page that was asked for, and pages that are empty until their scripts run.

A wall says little, and says it first. A long page, or one that only mentions the words, is never one.
"""

import re

from focused.core.document import Document
from focused.core.reasons import Reason
from focused.documents.html.layout import HEADINGS, Layout

LITTLE = 500  # characters of main text, within which a wall's words count wherever they stand
SOME = 2500  # within which they count in the title or headline
EMPTY = 200  # under which a page with scripts may be a shell

_NOT_FOUND = (
    r"(?:page|file|document|article|content|url) (?:was |is )?not found|page (?:does not|doesn't|no longer) exists?"
    r"|page (?:cannot|can't|could not|couldn't) be found"
    r"|(?:can't|cannot|couldn't|could not) find (?:the|that|this) page"
    r"|seite (?:wurde |konnte )?(?:leider )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
    r"|página não encontrada|pagina non trovata|pagina niet gevonden|nie znaleziono strony|страница не найдена"
    r"|sayfa bulunamadı|halaman tidak ditemukan|ページが見つかりません|页面不存在|页面未找到|找不到(?:网页|页面|網頁)"
    r"|페이지를 찾을 수 없습니다|الصفحة غير موجودة|पृष्ठ नहीं मिला|(?:পৃষ্ঠাটি|পাতাটি) (?:খুঁজে )?পাওয়া যায়নি"
)
# A whole title or headline, or one of its parts between dashes and bars.
_HEADLINES = {
    Reason.BOT_CHALLENGE: r"just a moment|one moment,? please|attention required|access denied|security check(?:point)?"
    r"|(?:are you|verify(?:ing)? (?:that )?you are) (?:a )?(?:human|robot)|(?:human|bot) verification|robot check"
    r"|checking your browser.*|pardon our interruption|ddos-guard|making sure you're not a bot|request rejected"
    r"|you have been blocked|access to this page has been denied|nur einen moment|un instant|un momento|安全验证",
    Reason.CONSENT_WALL: r"before you continue.*|we (?:value|respect|care about) your privacy|cookie consent"
    r"|your privacy choices|consent required|bevor sie (?:fortfahren|zu .* weitergehen)|avant de continuer"
    r"|antes de continuar|prima di continuare",
    Reason.SOFT_404: rf"(?:oops|sorry|error|404|\W)*(?:(?:the |this |that |die |we )?(?:{_NOT_FOUND})|not found"
    r"|nothing found)(?:error|404|\W)*|(?:error|fehler|erreur|errore|erro|ошибка) 404\b.{0,30}|404 error",
    Reason.PARKED: r"(?:this domain|[\w-]+\.[a-z.]+) (?:name )?(?:is|may be) (?:for sale|parked)"
    r"|domain (?:name )?for sale"
    r"|buy this domain|parked domain|domain (?:parking page|parked|expired)|(?:this )?account (?:has been )?suspended"
    r"|welcome to nginx|apache2 \w+ default page|iis windows server",
}
_PHRASES = {
    Reason.BOT_CHALLENGE: r"(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|'re) "
    r"(?:(?:a )?human|not a (?:ro)?bot)"
    r"|checking (?:your browser|if the site connection)|enable javascript and cookies to continue"
    r"|unusual traffic from your|complete the (?:security check|captcha) (?:to|below)|incapsula incident"
    r"|please enable js and disable any ad ?blocker|dass sie (?:ein mensch|kein roboter) sind"
    r"|que vous (?:êtes (?:un )?humain|n'êtes pas un robot)|que (?:eres|es) (?:un )?(?:ser )?humano|что вы не робот",
    Reason.SOFT_404: rf"{_NOT_FOUND}|page (?:that )?you(?: are|'re| were| have)? (?:looking for|requested) (?:\w+ )?"
    r"(?:not|doesn't|cannot|can't|couldn't|no longer|been (?:re)?moved)|requested (?:url|page) \S* ?(?:was|could) not",
    Reason.PARKED: r"domain (?:name )?(?:\S+\.\S+ )?(?:is|may be|might be) (?:for sale|available for (?:sale|purchase))"
    r"|buy this domain"
    r"|this (?:domain|web ?page) (?:name )?(?:is|has been|has|was) (?:parked|expired|recently registered)"
    r"|domain (?:steht zum verkauf|kaufen)|domaine est (?:à|en) vente|dominio está (?:en|a la) venta"
    r"|домен прода[её]тся",
    Reason.LOGIN_WALL: r"(?:log|sign) ?in (?:or \w+ (?:\w+ )?)?to (?:continue|view|read|see|access)"
    r"|(?:must|need to) (?:be (?:logged|signed) in|(?:log|sign) ?in) to (?:continue|view|read|see|access)"
    r"|subscribe to (?:continue|keep) reading"
    r"|(?:content|page|article) is (?:only )?(?:for|available to) (?:members|subscribers)",
}
_HEADLINE = {reason: re.compile(pattern) for reason, pattern in _HEADLINES.items()}
_PHRASE = {reason: re.compile(pattern) for reason, pattern in _PHRASES.items()}
_TITLE_PARTS = re.compile(r" [-|–—·»:]+ |: ")
_CHALLENGE_CODE = ("_cf_chl_opt", "captcha-delivery.com", "px-captcha", "anubis_challenge", "awsWafCookieDomainList")
_PARKING_CODE = ("sedoparking.com", "parkingcrew.net", "window.park =", "/parking-lander/", "domains/caf.js")
_LOGIN = re.compile(
    r"\b(?:log ?[io]n|sign[ -]?[io]n|password|members|anmeld|einloggen|connexion|connecte|iniciar? sesión|entrar|accedi"
    r"|inloggen|zaloguj|giriş|masuk|вход|войти|লগ ?ইন|تسجيل الدخول)|ログイン|登录|登入|로그인"
)
_USES_COOKIES = re.compile(
    r"\b(?:us(?:es?|ing|a|amos)|store|accept|verwende\w|nutz\w+|utili[sz]\w+|gebruik\w*|używa\w*|använder)\b.{0,30}cookie"
)
_ACCEPT = re.compile(r"(?i)accept|agree|allow|akzeptier|zustimm|einverstanden|acept|aceit|accett|akkoord|akcept")
_NEEDS_SCRIPTS = re.compile(r"(?i)javascript|\bloading\b")
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
# The ids of empty elements that scripts fill. The first are telling even on a page with menus.
_APP = re.compile(r"(?:react-|vue-)?(?:app|root)|main|content|__next|__nuxt|___gatsby|svelte", re.IGNORECASE)
_MOUNT = re.compile(rf"{_APP.pattern}|mount|view|page|result|list|container", re.IGNORECASE)


def find_wall(document: Document, layout: Layout, markup: str) -> Reason | None:
    # A notice may be all that a page has, and then it is not among the main text.
    text = document.text or "\n\n".join(block.text for block in layout.blocks if block.text and not block.linked)
    if len(text) > SOME:
        return None
    text = _plain(text)
    headlines = [block.text for block in layout.blocks if block.box.tag in HEADINGS and block.text in document.text]
    names = [_plain(name[:200]) for name in (document.title, *headlines[: 2 if len(text) <= EMPTY else 1])]
    parts = {part.strip(" .!?…") for name in names for part in (name, *_TITLE_PARTS.split(name))}
    for reason, pattern in _HEADLINE.items():
        if any(map(pattern.fullmatch, parts)) and (len(text) <= LITTLE or _confirms(reason, text)):
            return reason
    if "404" in parts and len(text) <= EMPTY:
        return Reason.SOFT_404
    if _asks_consent(text, markup):
        return Reason.CONSENT_WALL
    return _wall_in_little(document, text, " ".join(names), markup) if len(text) <= LITTLE else None


def _confirms(reason: Reason, text: str) -> bool:
    """A longer page needs more than its title, since an article may be called "Access denied"."""
    if reason is Reason.BOT_CHALLENGE:
        return re.search(r"\b(?:you are|your (?:browser|request|ip)|ray id|been blocked)\b", text) is not None
    return reason is not Reason.CONSENT_WALL or "cookie" in text or "consent" in text


def _asks_consent(text: str, markup: str) -> bool:
    if "cookie" not in text:
        return False
    about_cookies = sum(len(paragraph) for paragraph in text.split("\n\n") if _USES_COOKIES.search(paragraph))
    return about_cookies * 2 > len(text) and _ACCEPT.search(markup) is not None


def _wall_in_little(document: Document, text: str, names: str, markup: str) -> Reason | None:
    if any(code in markup for code in _CHALLENGE_CODE):
        return Reason.BOT_CHALLENGE
    if any(code in markup for code in _PARKING_CODE):
        return Reason.PARKED
    for reason, pattern in _PHRASE.items():
        if pattern.search(text):
            return reason
    if not any(field.kind == "password" for form in document.forms for field in form.fields):
        return None
    has_nothing_else = len(text) < EMPTY and len(document.links) < 5 and len(document.forms) == 1
    return Reason.LOGIN_WALL if has_nothing_else or _LOGIN.search(names) else None


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def is_shell(document: Document, layout: Layout) -> bool:
    """Scripts, next to no text, and either nothing else or a sign that the scripts will bring it."""
    if len(document.text) >= EMPTY or document.wall:
        return False
    if not any((script.attrs.get("type") or "").lower() in _SCRIPT_TYPES for script in layout.noted["script"]):
        return False
    if len(document.text) < 50 and not document.links and not document.forms:
        return True
    if len(document.links) <= 5 and _NEEDS_SCRIPTS.search(f"{document.text} {document.margins[:2000]}"):
        return True
    mounts = _MOUNT.search if len(document.links) <= 5 else _APP.fullmatch
    return any(
        box.start == box.end and (box.tag == "main" or mounts(box.attributes.get("id") or "")) for box in layout.boxes
    )

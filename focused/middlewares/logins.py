"""Sends the user's credentials to the domains that they are for, and keeps them from everything else.

They are added as a request leaves, for each hop of a redirect anew, and taken off as its reply arrives. So no other
stage, log or archive sees them. Where a reply repeats one, it is blanked before the reply is read.
"""

import logging
import re
from dataclasses import dataclass, field
from http.cookiejar import Cookie as JarCookie
from urllib.parse import quote

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from focused.core.frontier import Outcome
from focused.core.logins import Cookie, Login, read_logins
from focused.core.reasons import Reason
from focused.core.urls import canonical, is_login
from focused.middlewares.base import Middleware, fetch_of
from focused.storage.fetch import Fetch

logger = logging.getLogger(__name__)

REFUSALS = 3  # This many pages in a row that ask for a login show that the session is over.
MAX_COOKIES = 200
# Shorter values are not blanked in replies, since they may be ordinary words or a cookie's choice of language.
SHORTEST_SECRET, SHORTEST_COOKIE = 8, 16
_PUBLIC_HEADERS = ("Accept", "User-Agent", "Referer", "Origin", "X-Requested-With")


@dataclass
class Session:
    login: Login
    jar: CookieJar = field(default_factory=CookieJar)
    pages: int = 0
    refusals: int = 0  # They are counted in a row.
    warned: set[str] = field(default_factory=set)

    def secrets(self) -> re.Pattern[bytes] | None:
        login = self.login
        values = [value for name, value in login.headers.items() if not name.startswith(_PUBLIC_HEADERS)]
        words = [word for value in values for word in re.split(r"[ ;=]+", value) if _is_token(word, SHORTEST_SECRET)]
        words += (value for cookie in self.jar if _is_token(value := cookie.value or "", SHORTEST_COOKIE))
        words += [login.password] if len(login.password) >= SHORTEST_SECRET else []
        forms = sorted({form for word in words for form in (word, quote(word, safe=""))}, key=len, reverse=True)
        return re.compile(b"|".join(re.escape(form.encode()) for form in forms)) if forms else None

    def warn_once(self, message: str) -> None:
        if message not in self.warned:
            self.warned.add(message)
            logger.warning(message, self.login.host)


class LoginMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        seeds = getattr(crawler.spider, "seeds", None) or getattr(crawler.spider, "start_urls", None)
        self.sessions = [Session(login) for login in read_logins(self.crawl.config.logins, seeds)]
        if not self.sessions:
            raise NotConfigured
        for session in self.sessions:
            for cookie in session.login.cookies:
                session.jar.set_cookie(_for_the_jar(cookie))
        self._replaced: dict[Request, dict[str, list[bytes]]] = {}
        self.crawl.on_settled.append(self._count)
        crawler.signals.connect(self._close, signals.spider_closed)

    def process_request(self, request: Request) -> None:
        if not (session := self._session(request.url)):
            return
        if (page := request.meta.get("part_of")) and self._session(page.entry.url) is not session:
            return  # Another site's scripts must not act as the user.
        if not (request.url.startswith("https:") or session.login.plain_http):
            session.warn_once("The login for %s is not sent over plain HTTP; write http:// before its name to allow it")
            return
        headers = session.login.headers
        self._replaced[request] = {name: request.headers.getlist(name) for name in (*headers, "Cookie")}
        request.headers.update(headers)
        others = request.headers.pop("Cookie", None) or []
        session.jar.add_cookie_header(request)
        if cookies := [*request.headers.getlist("Cookie"), *others]:
            request.headers["Cookie"] = b"; ".join(cookies)

    def process_response(self, request: Request, response: Response) -> Response:
        if not (self._restore(request) and (session := self._session(request.url))):
            return response
        if len(session.jar) < MAX_COOKIES:
            session.jar.extract_cookies(response, request)
        response.headers.pop("Set-Cookie", None)
        if secrets := session.secrets():
            request.meta["blank"] = lambda data: secrets.sub(lambda secret: b"0" * len(secret[0]), data)
            for name, values in list(response.headers.items()):
                response.headers.setlist(name, list(map(request.meta["blank"], values)))
        if fetch := fetch_of(request):
            request.meta["login_refused"] = _asks_for_login(fetch, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._restore(request)

    def _session(self, url: str) -> Session | None:
        plain = canonical(url)
        return next((session for session in self.sessions if plain and session.login.is_for(plain)), None)

    def _restore(self, request: Request) -> bool:
        """Take the credentials off the request. False if it had none."""
        replaced = self._replaced.pop(request, {})
        for name, values in replaced.items():
            request.headers.pop(name, None)
            request.headers.update({name: values} if values else {})
        return bool(replaced)

    def _count(self, fetch: Fetch, outcome: Outcome) -> None:
        if not (session := self._session(fetch.entry.url)) or is_login(fetch.entry.url) or fetch.entry.listing:
            return
        if fetch.reason is Reason.LOGIN_WALL:
            session.refusals += 1
            if session.refusals == REFUSALS:
                self._report(session)
        elif outcome.page:
            session.pages, session.refusals = session.pages + 1, 0

    def _close(self) -> None:
        for session in self.sessions:
            if session.refusals:
                self._report(session)

    def _report(self, session: Session) -> None:
        if "refused" not in session.warned:
            session.warned.add("refused")
            what = "The session at %s seems to have ended" if session.pages else "The login for %s was not accepted"
            logger.warning(f"{what}. Renew it, and resume: the refused pages are asked for again.", session.login.host)


class BlankingMiddleware:
    """Blanks the secrets that a reply's body repeats. It comes after decompression, and before anything reads it."""

    def process_response(self, request: Request, response: Response) -> Response:
        blank = request.meta.pop("blank", None)
        return response.replace(body=blank(response.body)) if blank else response


def _is_token(value: str, shortest: int) -> bool:
    """Headers and cookies also hold words and addresses, which a page may well contain for reasons of its own."""
    return len(value) >= shortest and not re.fullmatch(r"[A-Z]?[a-z]{1,15}|(?:/|%2F|https?[:%]).*", value)


def _asks_for_login(fetch: Fetch, response: Response) -> bool:
    target = canonical((response.headers.get("Location") or b"").decode("latin-1"), fetch.entry.url)
    goes_to_login = (
        300 <= response.status < 400 and is_login(target or fetch.entry.url) and not is_login(fetch.entry.url)
    )
    return response.status in (401, 403) or goes_to_login


def _for_the_jar(cookie: Cookie) -> JarCookie:
    is_wide = cookie.domain.startswith(".")
    domain = cookie.domain if "." in cookie.domain else f"{cookie.domain}.local"  # The jar names bare hosts so.
    scope = (domain, is_wide, is_wide, cookie.path, True, cookie.secure)
    return JarCookie(
        0, cookie.name, cookie.value, None, False, *scope, int(cookie.expires) or None, True, None, None, {}
    )

"""The user's credentials for their own sites, from the file that FOCUSED_LOGINS names or from seed URLs.

No message here quotes a value, since any value may be a secret.
"""

import json
import os
import re
import time
import tomllib
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from focused.core.errors import Mistake, did_you_mean
from focused.core.urls import (
    URL_WITH_PASSWORD,
    canonical,
    host_of,
    hostname_of,
    is_public_suffix,
    is_under,
    without_passwords,
)
from focused.core.userfiles import exists, read_text, user_path

MAX_BYTES = 8 * 1024 * 1024
KEYS = ("user", "password", "headers", "cookies")

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_HEADER = re.compile(r"[\w-]+: [ -~]+", re.ASCII)


class Cookie(NamedTuple):
    domain: str  # A leading dot takes in the subdomains.
    path: str
    secure: bool
    expires: float  # It is 0 for a session cookie.
    name: str
    value: str


@dataclass(eq=False)
class Login:
    host: str  # It has its port, if that is not the usual one, and no `www.`.
    subdomains: bool = False
    plain_http: bool = False  # The user named an http:// address, and so accepts that credentials travel unencrypted.
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: list[Cookie] = field(default_factory=list, repr=False)
    password: str = field(default="", repr=False)

    def is_for(self, url: str) -> bool:
        return is_under(host_of(url), self.host) if self.subdomains else host_of(url) == self.host

    def set_password(self, user: str, password: str) -> None:
        self.password = password
        self.headers["Authorization"] = f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"


def read_logins(file: str, seeds: object = None) -> list[Login]:
    """All logins, with the most specific first. `seeds` is the argument as the user gave it."""
    logins = [*(_from_file(user_path(file)) if file else ()), *_from_seeds(seeds)]
    return sorted(logins, key=lambda login: (login.subdomains, -len(login.host)))


def _from_seeds(seeds: object) -> Iterator[Login]:
    for given in map(str, seeds if isinstance(seeds, list | tuple) else [seeds or ""]):
        names = dict.fromkeys(name.strip() for name in (given, *given.split(",")))
        files = [user_path(name) for name in names if exists(name) and user_path(name).is_file()]
        text = "\n".join([given, *(file.read_bytes().replace(b"\0", b"").decode(errors="replace") for file in files)])
        for scheme, user, password, host in dict.fromkeys(URL_WITH_PASSWORD.findall(text)):
            if url := canonical(scheme + host):
                login = Login(host_of(url), plain_http=url.startswith("http:"))
                login.set_password(unquote(user), unquote(password))
                yield login


def _from_file(path: Path) -> Iterator[Login]:
    text = read_text(path, "logins file", MAX_BYTES)
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line \d+", str(error))
        raise Mistake(
            f'the logins file {path} is not valid TOML at {place[0] if place else "its end"}; write ["example.org"], '
            "then user, password, headers or cookies, with each value in straight single quotes"
        ) from None
    if not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise Mistake(f'the logins file {path} must begin with the domain that it is for, such as ["example.org"]')
    for name, table in tables.items():
        for domain, values in _flattened(name, table):
            yield _login(domain, values, path)


def _flattened(name: str, table: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """TOML reads an unquoted [example.org] as one table inside another."""
    inner = {key: value for key, value in table.items() if isinstance(value, dict) and key.lower() != "headers"}
    if len(inner) < len(table) or not table:
        yield name, {key.lower(): value for key, value in table.items() if key not in inner}
    for key, value in inner.items():
        yield from _flattened(f"{name}.{key}", value)


def _login(name: str, values: dict[str, Any], path: Path) -> Login:
    where = f"{path}, [{without_passwords(name)}]"
    scheme, _, host = name.strip().rpartition("://")
    url = canonical(f"{scheme or 'https'}://{host.removeprefix('*.')}")
    if not url or not re.fullmatch(r"https?://[\w.:\[\]-]+/", url):
        raise Mistake(f"{where}: that is no domain; write example.org, *.example.org or http://example.org:8080")
    login = Login(host_of(url), host.startswith("*."), url.startswith("http:"))
    if login.subdomains and is_public_suffix(hostname_of(url)):
        raise Mistake(f"{where}: the names under that suffix belong to strangers; name your own domain")
    if unknown := next((key for key in values if key not in KEYS), None):
        raise Mistake(f"{where}: unknown key {unknown!r}; {did_you_mean(unknown, KEYS)}")
    if not values or ("user" in values) != ("password" in values):
        raise Mistake(f"{where}: give user and password together, or headers, or cookies")
    if not isinstance(headers := values.get("headers", {}), dict):
        raise Mistake(f"{where}: write headers as {{ Authorization = 'Bearer ...' }}")
    for header, value in headers.items():
        login.headers[header.title()] = _text(value, f"{where}: a header").strip()
        if not _HEADER.fullmatch(f"{header}: {login.headers[header.title()]}"):
            raise Mistake(f"{where}: a header needs a name of letters and dashes, and a value of one line of ASCII")
    if "password" in values:
        login.set_password(_text(values["user"], f"{where}: user"), _text(values["password"], f"{where}: password"))
    if "cookies" in values:
        login.cookies = _cookies_for(login, path.parent / user_path(_text(values["cookies"], f"{where}: cookies")))
    return login


def _text(value: object, where: str) -> str:
    """A value, with each ${NAME} taken from the environment."""
    if not isinstance(value, str):
        raise Mistake(f"{where} must be written in quotes")
    if unset := next((name for name in _VARIABLE.findall(value) if name not in os.environ), None):
        raise Mistake(f"{where} needs the environment variable {unset}, which is not set")
    return _VARIABLE.sub(lambda variable: os.environ[variable[1]], value)


def _cookies_for(login: Login, path: Path) -> list[Cookie]:
    """A browser's export holds every site's cookies. Only those that this domain would get are kept."""
    text, hostname = read_text(path, "cookie file", MAX_BYTES).strip(), hostname_of(f"http://{login.host}/")
    cookies = [
        cookie
        for cookie in (_json_cookies if text.startswith(("[", "{")) else _netscape_cookies)(text, path)
        if login.is_for(f"http://{(domain := cookie.domain.lstrip('.'))}/")
        or (is_under(hostname, domain) if cookie.domain.startswith(".") else domain == hostname)
    ]
    current = [cookie for cookie in cookies if not 0 < cookie.expires < time.time()]
    if not current:
        lack = "only expired cookies" if cookies else "no cookie"
        raise Mistake(f"the cookie file {path} has {lack} for {login.host}; log in there, and export it again")
    return current


def _cookie(domain: str, path: str, secure: object, expires: Any, name: str, value: str) -> Cookie:
    if not (name + value).isprintable():
        raise ValueError
    seconds = float(expires)
    return Cookie(domain.strip(), path.strip(), bool(secure), seconds if 0 < seconds < 1e18 else 0, name.strip(), value)


def _netscape_cookies(text: str, path: Path) -> Iterator[Cookie]:
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        try:  # Editors turn tabs into spaces.
            domain, wide, where, secure, expires, name, *value = line.split("\t" if "\t" in line else None, 6)
            domain = "." * (wide.upper() == "TRUE") + domain.lstrip(".").lower()
            yield _cookie(domain, where, secure.upper() == "TRUE", expires, name, "".join(value))
        except ValueError:
            raise Mistake(f"{path}, line {number}: that is no line of a cookies.txt; export the file again") from None


def _json_cookies(text: str, path: Path) -> Iterator[Cookie]:
    """Read the list that browser extensions export, or Playwright's storage state."""
    try:
        data = json.loads(text)
        for each in data["cookies"] if isinstance(data, dict) else data:
            domain = "." * (each.get("hostOnly") is False and each["domain"][0] != ".") + each["domain"].lower()
            expires = each.get("expirationDate") or each.get("expires") or 0
            yield _cookie(domain, each.get("path") or "/", each.get("secure"), expires, each["name"], each["value"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Mistake(f"the cookie file {path} is no JSON list of cookies with a domain, name and value") from None

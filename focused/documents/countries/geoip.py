"""Evidence of a server's country in its IP address, from a MaxMind DB file."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from focused.core.errors import Mistake
from focused.core.userfiles import user_path
from focused.documents.countries.domains import is_country
from focused.documents.countries.evidence import Evidence

# The weight of an address in most countries, in one that hosts sites from everywhere, and of a CDN's address.
AT_HOME = 3.0
IN_HOSTING_COUNTRY = 2.0
BEHIND_CDN = 0.25
SAMPLE = 1000  # networks looked at to tell whether a database has countries

_HOSTING_COUNTRIES = frozenset({"CA", "DE", "FI", "FR", "GB", "HK", "IE", "IN", "NL", "SG", "US"})
_CDN_HEADERS = frozenset(
    {"cf-ray", "x-amz-cf-id", "x-fastly-request-id", "fastly-debug-digest", "x-served-by", "akamai-grn"}
    | {"x-akamai-transformed", "x-azure-ref", "x-vercel-id", "x-nf-request-id", "x-sucuri-id", "x-iinfo", "x-cdn"}
    | {"cdn-pullzone"}
)
_CDN_NAMES = ("cloudflare", "cloudfront", "akamai", "fastly", "netlify", "vercel", "sucuri", "cdn", "ddos-guard")

logger = logging.getLogger(__name__)


def downloaded_path() -> Path:
    """Where `scrapy download geoip` puts its database."""
    return user_cache_path("focused", appauthor=False) / "dbip-country-lite.mmdb"


def database_path(setting: str) -> Path | None:
    """The file that FOCUSED_GEOIP_DB names, or else the downloaded one, if it is there."""
    if setting:
        return user_path(setting)
    return downloaded_path() if downloaded_path().is_file() else None


def open_database(setting: str) -> "GeoIP | None":
    path = database_path(setting)
    try:
        return GeoIP(path) if path else None
    except Mistake as mistake:
        if setting:
            raise
        logger.warning("%s; run `scrapy download geoip` again", mistake)  # The user did not name this file.
        return None


def behind_cdn(headers: Mapping[str, str]) -> bool:
    """Whether a reply came from a content delivery network. The header names are in lower case."""
    software = f"{headers.get('server', '')} {headers.get('via', '')}".lower()
    return not _CDN_HEADERS.isdisjoint(headers) or any(name in software for name in _CDN_NAMES)


class GeoIP:
    """A country or city database. Raises `Mistake` for any other file."""

    def __init__(self, path: Path) -> None:
        import geoip2.database
        import geoip2.errors
        import maxminddb

        self.path = path
        self._errors = (geoip2.errors.GeoIP2Error, maxminddb.InvalidDatabaseError, ValueError, TypeError, LookupError)
        try:
            path.open("rb").close()  # This gives the system's message for a missing or unreadable file.
            self._reader, self._geoip2 = maxminddb.open_database(path), geoip2.database.Reader(path)
            metadata = self._reader.metadata()
            has_countries = any(_country(record) for _, record in islice(self._reader, SAMPLE))
        except OSError as error:
            raise Mistake(f"the GeoIP database {path} cannot be read: {error.strerror}") from None
        except self._errors:
            hint = "unpack it first" if path.suffix in {".gz", ".tgz", ".zip"} else "it is damaged, or no .mmdb file"
            raise Mistake(f"the GeoIP database {path} cannot be read: {hint}") from None
        self.kind: str = metadata.database_type
        self.built: int = metadata.build_epoch
        if not has_countries:
            self.close()
            raise Mistake(f"the GeoIP database {path} is of the kind {self.kind}; use a country or city database")
        # geoip2 has a method for each standard kind of database, and refuses the others.
        kinds = [kind.lower() for kind in ("Country", "City", "Enterprise") if kind in self.kind]
        self._look_up = getattr(self._geoip2, kinds[0]) if kinds else None

    def country(self, address: str) -> str | None:
        """None also for an IPv6 address in an IPv4 database."""
        with suppress(*self._errors):
            if self._look_up and is_country(code := self._look_up(address).country.iso_code):
                return str(code)
        with suppress(*self._errors):  # geoip2 cannot read a record with a flat layout.
            return _country(self._reader.get(address))
        return None

    def evidence(self, address: str, is_cdn: bool) -> Evidence | None:
        if not (country := self.country(address)):
            return None
        if is_cdn:
            return Evidence("address", country, BEHIND_CDN, f"{address}, a CDN")
        return Evidence("address", country, IN_HOSTING_COUNTRY if country in _HOSTING_COUNTRIES else AT_HOME, address)

    def close(self) -> None:
        self._reader.close()
        self._geoip2.close()


def _country(record: Any) -> str | None:
    """MaxMind and DB-IP nest the code; repackaged and IPinfo files keep it flat."""
    if not isinstance(record, dict):
        return None
    code = record.get("country_code") or record.get("country")
    if isinstance(code, dict):
        code = code.get("iso_code")
    return code.upper() if isinstance(code, str) and is_country(code.upper()) else None

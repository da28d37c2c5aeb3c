"""Downloads DB-IP's free country database."""

import gzip
import zlib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import requests
import urllib3

from focused.core.certificates import verify_for
from focused.core.errors import Failure, Mistake
from focused.core.files import replacing
from focused.core.urls import canonical, host_of
from focused.documents.countries.geoip import GeoIP, downloaded_path

CREDIT = "IP geolocation by DB-IP (https://db-ip.com), licensed under CC BY 4.0."
MAX_BYTES = 512 * 1024 * 1024  # unpacked
TIMEOUT = (10, 60)  # seconds to connect, and to wait for bytes


def download_database(base_url: str, user_agent: str) -> Path:
    """Fetch this month's edition, or last month's while that is the newest. A failure leaves the old file in place."""
    if not (url := canonical(base_url)):
        raise Mistake("FOCUSED_GEOIP_URL must be an http or https URL")
    target = downloaded_path()
    target.parent.mkdir(parents=True, exist_ok=True)
    verify = verify_for(url)
    today = datetime.now(UTC)
    months = [f"{day:%Y-%m}" for day in (today, today - timedelta(days=today.day))]
    failed = f"the GeoIP database could not be downloaded from {host_of(url)}"
    try:
        with replacing(target) as draft:
            urls = (f"{base_url.rstrip('/')}/dbip-country-lite-{month}.mmdb.gz" for month in months)
            if not any(_fetch(edition, user_agent, verify, draft) for edition in urls):
                raise Failure(f"{failed}: it has no edition for {' or '.join(months)}")
            GeoIP(draft).close()
        return target
    except requests.exceptions.SSLError:
        raise Failure(f"{failed}: its certificate is not trusted (SSL_CERT_FILE can name your own authority)") from None
    except requests.RequestException as error:
        cause = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
        raise Failure(f"{failed}: {cause}") from None
    except (urllib3.exceptions.HTTPError, EOFError):
        raise Failure(f"{failed}: the download broke off") from None
    except (gzip.BadGzipFile, zlib.error, Mistake):
        raise Failure(f"{failed}: what came is no country database") from None


def _fetch(url: str, user_agent: str, verify: str | bool, path: Path) -> bool:
    """Save and unpack one edition. The result is False if it does not exist."""
    headers = {"User-Agent": user_agent, "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT, verify=verify) as reply:
        if reply.status_code == 404:
            return False
        reply.raise_for_status()
        with gzip.open(reply.raw) as unpacked, path.open("wb") as file:
            while block := unpacked.read(1 << 20):
                file.write(block)
                if file.tell() > MAX_BYTES:
                    raise Failure(f"the GeoIP database unpacks to more than {MAX_BYTES >> 20} MiB")
    return True

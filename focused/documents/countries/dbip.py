"""Downloads DB-IP's free country database."""

import gzip
import os
import zlib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import requests
import urllib3

from focused.core.errors import Failure, Mistake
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
    part = target.with_name(f"{target.name}.{os.getpid()}.part")
    today = datetime.now(UTC)
    months = [f"{day:%Y-%m}" for day in (today, today - timedelta(days=today.day))]
    failed = f"the GeoIP database could not be downloaded from {host_of(url)}"
    try:
        if not any(_fetch(f"{base_url.rstrip('/')}/dbip-country-lite-{m}.mmdb.gz", user_agent, part) for m in months):
            raise Failure(f"{failed}: it has no edition for {' or '.join(months)}")
        GeoIP(part).close()
        return part.replace(target)
    except requests.RequestException as error:
        cause = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
        raise Failure(f"{failed}: {cause}") from None
    except (urllib3.exceptions.HTTPError, EOFError):
        raise Failure(f"{failed}: the download broke off") from None
    except (gzip.BadGzipFile, zlib.error, Mistake):
        raise Failure(f"{failed}: what came is no country database") from None
    finally:
        part.unlink(missing_ok=True)


def _fetch(url: str, user_agent: str, path: Path) -> bool:
    """False if there is no such edition."""
    headers = {"User-Agent": user_agent, "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as reply:
        if reply.status_code == 404:
            return False
        reply.raise_for_status()
        with gzip.open(reply.raw) as unpacked, path.open("wb") as file:
            while block := unpacked.read(1 << 20):
                file.write(block)
                if file.tell() > MAX_BYTES:
                    raise Failure(f"the GeoIP database unpacks to more than {MAX_BYTES >> 20} MiB")
    return True

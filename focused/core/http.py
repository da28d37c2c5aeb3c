"""HTTP rules that the crawl and the clients of outside services share."""

import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

LONGEST_RETRY_AFTER = 24 * 3600.0


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that Retry-After asks for, or 0. A date is read against the server's clock, which may be wrong."""
    value = headers.get("retry-after", "").partition("\n")[0].strip()
    until, now = parsedate_tz(value), parsedate_tz(headers.get("date", ""))
    try:
        seconds = mktime_tz(until) - (mktime_tz(now) if now else time.time()) if until else float(value)
    except (ValueError, OverflowError):
        return 0.0
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else 0.0

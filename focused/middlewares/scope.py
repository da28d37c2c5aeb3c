"""Scope and the address guard, at the moment of the request."""

import asyncio
import logging

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.httpobj import urlparse_cached

from focused.core.reasons import Reason, Refused
from focused.core.terminal import printable
from focused.core.urls import canonical, host_of, route_of
from focused.downloader import SLOT
from focused.downloader.dns import TTL, Resolver
from focused.middlewares.base import Middleware, fetch_of, is_own, redirect
from focused.storage.fetch import Fetch, Postponed

logger = logging.getLogger(__name__)


class ScopeMiddleware(Middleware):
    """Links were screened when they were found, but redirects were not, and the rules may have changed since."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._reported: set[Reason] = set()

    def process_request(self, request: Request) -> None:
        scope, meta = self.crawl.scope, request.meta
        if fetch := fetch_of(request):
            if refused := scope.refusal(fetch.entry):
                raise refused
            if route_of(fetch.entry.url) and self.crawl.config.render == "never":
                raise redirect(fetch, fetch.entry.url.partition("#")[0])
        elif is_own(request) or meta.get("download_slot") != SLOT:
            meta.update(own=True, autothrottle_dont_adjust_delay=True)
            meta.setdefault("download_slot", SLOT)
            refused = scope.exclusion(url) if (url := canonical(request.url)) else None
            if refused and not (refused.reason is Reason.OFF_DOMAIN and meta.get("allow_offsite")):
                raise refused

    def process_exception(self, request: Request, exception: Exception) -> None:
        """A spider's own request has no record in the crawl, so its refusal is counted, and logged once a reason."""
        if not is_own(request) or not isinstance(exception, Refused | Postponed):
            return
        refused = exception if isinstance(exception, Refused) else Refused(Reason.ROBOTS_UNREACHABLE)
        self.crawler.stats.inc_value(f"focused/requests_refused/{refused.reason}")
        if refused.reason not in self._reported and "site_file" not in request.meta:
            self._reported.add(refused.reason)
            url = printable(canonical(request.url) or "", 200)
            logger.warning(
                "The spider's request for %s was dropped: %s. Others like it are only counted.", url, refused
            )
        raise IgnoreRequest(str(refused))


class GuardMiddleware(Middleware):
    """The last stage before the network. It sees every request, including robots.txt and its redirects."""

    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        settings = crawler.settings
        ttl = TTL if settings.getbool("DNSCACHE_ENABLED") else 0
        self.resolver = Resolver(settings.getint("DNSCACHE_SIZE"), settings.getfloat("DNS_TIMEOUT"), ttl)
        reactor.installNameResolver(self.resolver)

    async def process_request(self, request: Request) -> None:
        hostname = urlparse_cached(request).hostname or ""
        addresses = [] if request.meta.get("proxy") else await self.resolver.addresses(hostname)
        if refused := self.crawl.scope.guard.refusal(hostname, addresses):
            raise refused
        fetch: Fetch | None = fetch_of(request) or request.meta.get("on_behalf_of")
        if not fetch:
            return
        if request.meta.get("redirect_times"):  # A redirect of robots.txt cannot go back to the frontier, so it waits.
            if host_of(canonical(request.url) or fetch.entry.url) == host_of(fetch.entry.url):
                await asyncio.sleep(max(self.crawl.rules.delay, fetch.lease.crawl_delay))
            return
        if addresses:
            fetch.address = min(addresses)
            if self.crawl.rules.delay and not fetch.lease.address and fetch in self.crawl.run.in_flight:
                raise Postponed  # Hosts at one address share a delay, so the frontier must learn the address first.
        fetch.asked = True

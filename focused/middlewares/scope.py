"""Scope and the address guard, at the moment of the request."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from focused.core.urls import canonical, host_of
from focused.downloader.dns import TTL, Resolver
from focused.middlewares.base import Middleware, fetch_of
from focused.storage.fetch import Fetch, Postponed


class ScopeMiddleware(Middleware):
    """Links were screened when they were found, but redirects were not, and the rules may have changed since."""

    def process_request(self, request: Request) -> None:
        if (fetch := fetch_of(request)) and (refused := self.crawl.scope.refusal(fetch.entry)):
            raise refused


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
            if self.crawl.rules.delay and not fetch.lease.address:
                raise Postponed  # Hosts at one address share a delay, so the frontier must learn the address first.
        fetch.asked = True

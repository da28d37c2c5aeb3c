"""May this URL be fetched at all? Asked of each new link, and again when its turn comes."""

import re
from collections.abc import Callable

from focused.core.config import Config
from focused.core.entry import Entry
from focused.core.reasons import Reason, Refused
from focused.core.urls import hostname_of, is_logout, is_social_action, is_under, media_kind
from focused.crawl.guard import Guard
from focused.crawl.traps import Traps
from focused.storage.job import Job, domain_of

Rule = Callable[[Entry], Refused | None]


class Scope:
    def __init__(self, job: Job, config: Config, max_depth: int, traps: Traps) -> None:
        self.domains, self.max_depth = job.domains, max_depth
        self.excluded = [domain_of(name, "FOCUSED_EXCLUDE_DOMAINS") for name in config.exclude_domains]
        self.excluded += job.purged
        self.allow = [re.compile(pattern) for pattern in config.allow]
        self.deny = [re.compile(pattern) for pattern in config.deny]
        self.media = config.media
        named = (job.named_hosts, job.domains) if config.trust_seeds else ([], [])
        self.guard = Guard(*named, allow_all=config.allow_private)
        # When this differs on a resume, the links that were refused are judged again.
        self.signature = [job.domains, job.countries, job.named_hosts, max_depth, self.excluded, self.media]
        self.signature += [
            config[f"FOCUSED_{name}"] for name in ("ALLOW", "DENY", "OVERRULE", "ALLOW_PRIVATE", "TRUST_SEEDS")
        ]
        self.rules: list[Rule] = [self._host, self._depth, self._patterns, self._kind, traps.refusal]

    def refusal(self, entry: Entry) -> Refused | None:
        """The first rule to object decides."""
        for rule in self.rules:
            if refused := rule(entry):
                return refused
        return None

    def exclusion(self, url: str) -> Refused | None:
        """The rules that hold for any request, whoever made it: the domains, and the patterns that deny."""
        entry = Entry(url, 0.0)
        return self._host(entry) or self._patterns(entry)

    def _host(self, entry: Entry) -> Refused | None:
        hostname = hostname_of(entry.url)
        if self.domains and not any(is_under(hostname, domain) for domain in self.domains):
            return Refused(Reason.OFF_DOMAIN)
        for domain in self.excluded:
            if is_under(hostname, domain):
                return Refused(Reason.EXCLUDED, domain)
        return self.guard.refusal(hostname)

    def _depth(self, entry: Entry) -> Refused | None:
        return Refused(Reason.TOO_DEEP) if 0 < self.max_depth < entry.depth else None

    def _patterns(self, entry: Entry) -> Refused | None:
        for pattern in self.deny:
            if pattern.search(entry.url):
                return Refused(Reason.EXCLUDED, pattern.pattern)
        # The crawl has to start somewhere, and a sitemap leads to pages that do match.
        if (
            self.allow
            and (entry.depth or entry.parent)
            and not entry.listing
            and not any(p.search(entry.url) for p in self.allow)
        ):
            return Refused(Reason.EXCLUDED, "no pattern of FOCUSED_ALLOW matches")
        return None

    def _kind(self, entry: Entry) -> Refused | None:
        if entry.listing:
            return None
        if (kind := media_kind(entry.url)) and kind not in self.media:
            return Refused(Reason.UNWANTED_TYPE, kind)
        if is_logout(entry.url, entry.anchor) and (entry.parent or entry.hops):
            return Refused(Reason.LOGOUT)
        return Refused(Reason.SOCIAL) if is_social_action(entry.url) else None

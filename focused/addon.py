"""The add-on: checks the settings and wires the components, for focused spiders only.

All it sets has add-on priority, so a project's settings and the command line override it.
"""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from focused import settings as project
from focused.core.config import read_config
from focused.core.identity import user_agent
from focused.downloader import SLOT

# Requests pass downward, and responses upward.
MIDDLEWARES = {
    "focused.middlewares.scope.ScopeMiddleware": 40,
    "focused.middlewares.country.CountryMiddleware": 60,
    "focused.middlewares.robots.RobotsMiddleware": 101,
    "focused.middlewares.headers.LanguageMiddleware": 390,
    "focused.middlewares.permissions.PermissionsMiddleware": 510,
    "focused.middlewares.forms.FormsMiddleware": 520,
    "focused.middlewares.rendering.RenderingMiddleware": 530,
    "focused.middlewares.canonical.CanonicalMiddleware": 535,
    "focused.middlewares.documents.DocumentMiddleware": 540,
    "focused.middlewares.replies.ReplyMiddleware": 560,
    "focused.middlewares.logins.BlankingMiddleware": 585,
    "focused.middlewares.replies.DecompressionMiddleware": 591,
    "focused.middlewares.replies.SiteFileMiddleware": 605,
    "focused.middlewares.headers.SiteCookiesMiddleware": 701,
    "focused.middlewares.replay.ReplayMiddleware": 740,
    "focused.middlewares.politeness.PolitenessMiddleware": 945,
    "focused.middlewares.scope.GuardMiddleware": 950,
    "focused.middlewares.logins.LoginMiddleware": 990,
    # The frontier or the middlewares above do the work of these.
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
}
COMPONENTS: dict[str, dict[str, object]] = {
    "DOWNLOADER_MIDDLEWARES": {**MIDDLEWARES},
    # A pipeline of your own before these changes what is stored; after them, only what feeds get.
    "ITEM_PIPELINES": {
        "focused.pipelines.pages.SimhashPipeline": 800,
        "focused.pipelines.pages.MarkdownPipeline": 805,
        "focused.pipelines.pages.LinePipeline": 810,
        "focused.pipelines.index.IndexPipeline": 820,
    },
    # They tend the requests that a spider yields, and ours yield none.
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    },
    "EXTENSIONS": {
        "focused.extensions.backpressure.Backpressure": 0,
        "focused.extensions.findings.Findings": -10,
        "focused.extensions.progress.Progress": 0,
        "focused.extensions.report.Reporter": 0,
    },
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("http", "https"), "focused.downloader.internals.handler.DownloadHandler"),
        **dict.fromkeys(("file", "ftp", "s3", "data")),
    },
    "FEED_EXPORTERS": {"csv": "focused.pipelines.feeds.CompleteCsvExporter"},
    "DOWNLOAD_SLOTS": {SLOT: {"delay": 0, "concurrency": 1 << 20}},
}
WIRING = {
    "SCHEDULER": "focused.scheduler.Scheduler",
    "CONCURRENT_ITEMS": 1,  # Scrapy starts this many tasks for every response
    "DOWNLOAD_WARNSIZE": 0,
    "FEED_EXPORT_ENCODING": "utf-8",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
_PROJECT_ONLY = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "ADDONS")


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        if "focused.spiders" not in (modules := settings.getlist("SPIDER_MODULES")):
            priority = settings.getpriority("SPIDER_MODULES") or 0
            settings.set("SPIDER_MODULES", list(dict.fromkeys(["focused.spiders.recrawl", *modules])), priority)

    def update_settings(self, settings: BaseSettings) -> None:
        """A spider that crawls has called `wire` by now."""
        crawler = self.crawler
        if getattr(crawler.spidercls, "is_focused", False) and (not crawler.spider or is_preview(crawler)):
            settings.set("USER_AGENT", user_agent(read_config(settings)), "addon")
            settings["DOWNLOADER_MIDDLEWARES"]["focused.middlewares.preview.PreviewMiddleware"] = 540


def is_preview(crawler: Crawler) -> bool:
    """`scrapy shell` starts the engine before it has a spider. `parse` and `fetch` replace the spider's `start`."""
    return crawler.settings.frozen or crawler.spidercls.start.__module__.startswith("scrapy.commands")


def wire(settings: BaseSettings) -> None:
    """Calling it again changes nothing."""
    agent = user_agent(read_config(settings))
    defaults = {name: value for name, value in vars(project).items() if name.isupper() and name not in _PROJECT_ONLY}
    settings.setdict({**defaults, **WIRING, "USER_AGENT": agent}, "addon")
    if not settings.getbool("REMOTE_CONTROL_ENABLED"):  # merely loading it imports a web server
        settings["EXTENSIONS_BASE"].pop("scrapy.extensions.remote_control.RemoteControl", None)
    for name, ours in COMPONENTS.items():
        settings.set(name, {**ours, **settings.getdict(name)}, settings.getpriority(name) or 0)

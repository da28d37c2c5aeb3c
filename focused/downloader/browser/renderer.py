"""Renders pages through scrapy-playwright, each in a browser context of its own."""

import asyncio
import logging
import os
import time
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import Browser, Error, Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from focused.core.chromium import FLAGS, HOW_TO_GET_ONE
from focused.core.errors import Failure
from focused.core.reasons import Reason, Refused
from focused.downloader.browser.relay import Relay, run_on, script_cache
from focused.storage.fetch import Fetch

logger = logging.getLogger(__name__)

MAX_OPEN_PAGES = 4
MAX_SECONDS = 30.0  # One page gets this long, or DOWNLOAD_TIMEOUT if that is less.
QUIET = 0.5  # A page is done after this many seconds without a request or a change.
QUIET_IF_EMPTY = 2.0
EMPTY = 200  # A page with fewer characters counts as empty.
_MEASURE = "[document.getElementsByTagName('*').length, document.body ? document.body.innerText.length : 0]"


class Rendered(NamedTuple):
    html: bytes  # It is in UTF-8.
    navigations: list[str]


class _LazyProvider(PlaywrightBrowserProvider):  # type: ignore[misc]
    """Starts no process until a page needs one."""

    async def start(self) -> None:
        pass

    async def launch_browser(self) -> Browser:
        if not self.playwright:
            await super().start()
        try:
            browser: Browser = await super().launch_browser()
        except Error as error:
            options = self.config.launch_options
            if not options["chromium_sandbox"]:
                raise Failure(f"the browser {options['executable_path']} does not start; {HOW_TO_GET_ONE}") from error
            options["chromium_sandbox"] = False
            browser = await self.launch_browser()
            logger.warning("Chromium's sandbox is not available on this system, so pages are rendered without it")
        return browser


class Renderer:
    def __init__(self, crawler: Crawler, executable: str) -> None:
        self.crawler, self.scripts, self._slots = crawler, script_cache(), asyncio.Semaphore(MAX_OPEN_PAGES)
        self.seconds = min(crawler.settings.getfloat("DOWNLOAD_TIMEOUT"), MAX_SECONDS)
        # Not registered for http(s): pages are fetched as ever, and this handler only runs their scripts.
        self.handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        self.handler.browser_provider_cls = _LazyProvider
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root.
        ours = {"executable_path": executable, "args": FLAGS, "chromium_sandbox": not is_root, "handle_sigint": False}
        self.handler.config.launch_options = ours
        self.handler.config.target_closed_max_retries = 0
        logging.getLogger("scrapy-playwright").setLevel(logging.CRITICAL)  # A failed page gets a reason instead.

    async def render(self, fetch: Fetch, html: bytes) -> Rendered:
        """Raises `Refused` if this page fails, and `Failure` if the browser does not start."""
        relay, loop = Relay(self.crawler, fetch, html, self.scripts), asyncio.get_running_loop()
        opened: list[tuple[Page, asyncio.AbstractEventLoop]] = []

        # On Windows the browser has an event loop in another thread. Whatever touches a page runs on that loop.
        async def prepare(page: Page, request: Request) -> None:
            opened.append((page, asyncio.get_running_loop()))
            await run_on(loop, start_the_clock())
            await page.route("**", relay.route)

        async def start_the_clock() -> None:
            limit.reschedule(loop.time() + self.seconds)  # Launching the browser does not count.

        meta = {
            "playwright": True,
            "playwright_context": str(fetch.lease.token),
            "playwright_context_kwargs": {
                "user_agent": self.crawler.settings["USER_AGENT"],
                "service_workers": "block",
                "accept_downloads": False,
            },
            "playwright_include_page": True,
            "playwright_page_init_callback": prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        async with self._slots:
            try:
                async with asyncio.timeout(2 * MAX_SECONDS) as limit:
                    # The handler cannot be cancelled across threads. It fails, unheard, once its page is closed.
                    opening = asyncio.ensure_future(self.handler.download_request(Request(fetch.entry.url, meta=meta)))
                    opening.add_done_callback(lambda task: task.cancelled() or task.exception())
                    await asyncio.shield(opening)
                    # Not as a page method, which would wait for a load event that a page that leaves never fires.
                    page, browser_loop = opened[0]
                    return await run_on(browser_loop, _settled(page, relay, self.seconds / 2))
            except TimeoutError:
                raise Refused(Reason.RENDER_ERROR, f"not done in {self.seconds:g} s") from None
            except Error as error:
                raise Refused(Reason.RENDER_ERROR, error.message.partition("\n")[0][:200]) from None
            finally:
                relay.is_open = False
                for page, browser_loop in opened:
                    with suppress(Error):
                        await run_on(browser_loop, page.context.close())

    async def close(self) -> None:
        with suppress(Error):
            await self.handler.close()


async def _settled(page: Page, relay: Relay, seconds: float) -> Rendered:
    """The page once it has stopped changing. One that never does, such as a ticker, is taken as it then is."""
    began = changed = time.monotonic()
    last = None
    while (now := time.monotonic()) < began + seconds:
        elements, characters = await page.evaluate(_MEASURE)
        if relay.pending or (elements, characters, relay.requests) != last:
            changed, last = time.monotonic(), (elements, characters, relay.requests)
        elif now - changed >= (QUIET if characters >= EMPTY else QUIET_IF_EMPTY):
            break
        await asyncio.sleep(0.1)
    return Rendered((await page.content()).encode(errors="replace"), relay.navigations)

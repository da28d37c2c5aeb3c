"""Why a crawl ends. The value is also Scrapy's finish reason."""

from focused.core.reasons import Explained

FREE_FETCHES_PER_PAGE, LEAST_FREE_FETCHES = 10, 1000


class Ending(Explained):
    BUDGET = "max_pages", "the page budget is spent; a higher max_pages extends the crawl"
    ENOUGH_KEPT = "max_kept", "max_kept pages are kept"
    EXHAUSTED = "finished", "no link is left to follow"
    REFRESHED = "refreshed", "every page that was due has been visited"
    CLOSED_HOSTS = "closed_hosts", "only closed hosts are left; their links wait for a resume"
    STRATEGY = "strategy", "the strategy has finished"
    LOW_HARVEST = "low_harvest", "the harvest has fallen under FOCUSED_MIN_HARVEST"
    TOO_MANY_FAILURES = "too_many_failures", f"failures and redirects have passed {FREE_FETCHES_PER_PAGE} × max_pages"
    OUTAGE = "outage", "no host has answered for too long; run it again to resume"
    FOLDER_FAULT = "folder_fault", "the crawl's folder cannot be written; mend that and run it again to resume"
    STOPPED = "shutdown", "it was stopped; run it again to resume"

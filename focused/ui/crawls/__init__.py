"""The dashboard. Each module adds the routes of one part of a crawl's life to one blueprint."""

from focused.ui.crawls import downloads, reading, reasons, review, running
from focused.ui.crawls.tabs import blueprint

__all__ = ["blueprint", "downloads", "reading", "reasons", "review", "running"]

"""A focused web crawler, built on Scrapy. `focused.run` crawls, and `focused.Results` reads a crawl's folder."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from focused.api import Failure, Mistake, Results, run

__version__ = "0.1.0"
__all__ = ["Failure", "Mistake", "Results", "run"]


def __getattr__(name: str) -> Any:
    """The API is loaded on first use, since every command imports this package."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from focused import api

    return getattr(api, name)

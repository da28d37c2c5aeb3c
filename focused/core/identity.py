"""How the crawler names itself to sites, and in their robots.txt and robots tags."""

import re

import scrapy
from scrapy.settings import BaseSettings

from focused import __version__
from focused.core.config import read_config
from focused.documents.reading import Options


def user_agent(settings: BaseSettings) -> str:
    """The user's own USER_AGENT, or else ours, in the form that Wikimedia asks for."""
    if settings.getpriority("USER_AGENT"):
        return str(settings["USER_AGENT"])
    contact = re.sub(r"[^ -'*-~]+", " ", str(settings.get("FOCUSED_CONTACT") or "")).strip()
    return f"focused/{__version__} (a focused crawler{'; ' if contact else ''}{contact}) Scrapy/{scrapy.__version__}"


def robots_token(settings: BaseSettings) -> str:
    agent = settings.get("ROBOTSTXT_USER_AGENT") or user_agent(settings)
    agent = agent.partition("compatible;")[2].strip() or agent
    return re.split(r"[^\w-]", agent)[0].lower() or "focused"


def reading_options(settings: BaseSettings) -> Options:
    config = read_config(settings)
    return Options(
        extractor=config["FOCUSED_EXTRACTOR"],
        max_pages=config["FOCUSED_DOCUMENT_MAX_PAGES"],
        timeout=config["FOCUSED_DOCUMENT_TIMEOUT"],
        media=tuple(config["FOCUSED_MEDIA"]),
        agent=robots_token(settings),
    )

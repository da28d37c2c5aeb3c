"""How the crawler names itself to sites, and in their robots.txt and robots tags."""

import re
from importlib.metadata import version

from focused import __version__
from focused.core.config import Config


def user_agent(config: Config) -> str:
    """The user's own USER_AGENT, or else ours, in the form that Wikimedia asks for."""
    if own := config.get("USER_AGENT"):
        return str(own)
    contact = re.sub(r"[^ -'*-~]+", " ", config.contact).strip()
    return f"focused/{__version__} (a focused crawler{'; ' if contact else ''}{contact}) Scrapy/{version('scrapy')}"


def robots_token(config: Config) -> str:
    agent = config.get("ROBOTSTXT_USER_AGENT") or user_agent(config)
    agent = agent.partition("compatible;")[2].strip() or agent
    return re.split(r"[^\w-]", agent)[0].lower() or "focused"

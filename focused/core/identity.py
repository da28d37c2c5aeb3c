"""How the crawler names itself to sites, and in their robots.txt and robots tags."""

import logging
import re
from functools import cache
from importlib.metadata import version

from focused import __version__
from focused.core.config import Config

# What manuals put in place of the reader's address. Services count requests by contact, so all who sent one of these
# would share one rate limit.
_PLACEHOLDER = re.compile(
    r"(?i)\W*(mailto:)?(your[\w.-]*@\S+|(you|user|name|e?mail|someone)@(example|domain|your\w*)\.\w+"
    r"|(https?://)?(www\.)?example\.(com|net|org))\W*"
)

logger = logging.getLogger(__name__)


def contact_of(config: Config) -> str:
    """FOCUSED_CONTACT as it is sent, or nothing if it is a placeholder."""
    return _checked(re.sub(r"[^ -'*-~]+", " ", config.contact).strip())


@cache
def _checked(contact: str) -> str:
    if not _PLACEHOLDER.fullmatch(contact):
        return contact
    logger.warning("FOCUSED_CONTACT is the placeholder %s, so it is not sent. Give your own address.", contact)
    return ""


def user_agent(config: Config) -> str:
    """The user's own USER_AGENT, or else ours, in the form that Wikimedia asks for."""
    if own := config.get("USER_AGENT"):
        return str(own)
    contact = contact_of(config)
    return f"focused/{__version__} (a focused crawler{'; ' if contact else ''}{contact}) Scrapy/{version('scrapy')}"


def robots_token(config: Config) -> str:
    agent = config.get("ROBOTSTXT_USER_AGENT") or user_agent(config)
    agent = agent.partition("compatible;")[2].strip() or agent
    return re.split(r"[^\w-]", agent)[0].lower() or "focused"

"""The project's settings. Add yours at the end, or give them for one run with `-s NAME=value`.

`core/config.py` declares the defaults and ranges. These values also hold in any other project that adopts the add-on.
"""

from focused.core.config import default_settings

BOT_NAME = "focused"
SPIDER_MODULES = ["focused.spiders"]
COMMANDS_MODULE = "focused.commands"
ADDONS = {"focused.addon.Addon": 0}
LOG_LEVEL = "WARNING"
LOG_FORMAT = "%(asctime)s %(levelname)s: %(message)s"

globals().update(default_settings())

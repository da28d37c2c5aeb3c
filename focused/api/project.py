"""The two files with which `scrapy` runs our spiders and commands in any folder."""

import json
import re
from importlib.resources import files
from pathlib import Path

from focused.core.config import default_settings
from focused.core.errors import Mistake

CONFIG = "[settings]\ndefault = settings\n"
IMPORT = "from focused.settings import *"
HEAD = f'''"""This folder's settings. Each stands below with its default: take away the # and change the value."""

{IMPORT}  # noqa: F403

'''


def write_project(folder: Path) -> list[Path]:
    """Returns the files that were missing. None is ever overwritten."""
    texts = {folder / "scrapy.cfg": (CONFIG, "default = settings"), folder / "settings.py": (_settings(), IMPORT)}
    for path, (_, mark) in texts.items():
        if path.exists() and mark.encode() not in path.read_bytes():
            raise Mistake(f"{path} belongs to another project; run `focused init` in an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    missing = [path for path in texts if not path.exists()]
    for path in missing:
        path.write_text(texts[path][0], "utf-8")
    return missing


def _settings() -> str:
    """Commented out, so that an upgrade's new defaults hold wherever the user has chosen nothing."""
    source, defaults = (files("focused.core") / "config.py").read_text("utf-8"), default_settings()
    defaults |= {"FOCUSED_CRAWLS_DIR": "crawls", "FOCUSED_REDIS_URL": ""}  # whatever the environment says
    lines = []
    for comment, field, remark in re.findall(r"(?m)^    (?:(# .*)|(\w+): .* = _.*?(  # .*)?)$", source):
        name = field.upper() if field.upper() in defaults else f"FOCUSED_{field.upper()}"
        value = json.dumps(text) if isinstance(text := defaults.get(name), str) else repr(text)
        lines.append(f"# {name} = {value}{remark}" if field else f"\n{comment}")
    return HEAD + "\n".join(lines).lstrip() + "\n"

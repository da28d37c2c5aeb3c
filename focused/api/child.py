"""The process behind `ChildCrawl.start`. It runs `scrapy crawl`, until its parent stops it or dies."""

import json
import os
import signal
import tempfile
import threading
from pathlib import Path
from typing import TextIO

from scrapy.cmdline import execute
from scrapy.settings import Settings
from scrapy.utils.project import get_project_settings

from focused.core.config import read_config
from focused.crawl.child import connect_to_parent
from focused.relevance.topics.loading import load_topic
from focused.storage.job import folder_for


def main() -> None:
    from_parent, to_parent = connect_to_parent()
    spider, arguments, given = json.loads(from_parent.readline())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits an ignored one
    threading.Thread(target=_stop_with_parent, args=(from_parent,), daemon=True).start()
    settings = _project_settings()
    settings.setdict(given, "cmdline")
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(seeds := arguments.get("seeds"), list):  # a URL may hold a comma
            arguments["seeds"] = Path(scratch, "seeds.txt")
            arguments["seeds"].write_text("\n".join(map(str, seeds)), "utf-8")
        words = {name: ",".join(map(str, v)) if isinstance(v, list) else str(v) for name, v in arguments.items()}
        try:
            execute(["scrapy", "crawl", spider, *(f"-a{name}={value}" for name, value in words.items())], settings)
        except SystemExit as end:
            if end.code:
                raise
    config, out = read_config(settings), words.get("out", "").strip()
    topic = "" if out else load_topic(words.get("topic", ""), config.taxonomy).name
    print(json.dumps(str(folder_for(out, topic, spider, config.crawls_dir).resolve())), file=to_parent)


def _project_settings() -> Settings:
    """Those of this folder's project, if it uses our commands."""
    settings = get_project_settings()
    if settings["COMMANDS_MODULE"] != "focused.commands":
        settings = Settings()
        settings.setmodule("focused.settings", "project")
    return settings


def _stop_with_parent(pipe: TextIO) -> None:
    if not pipe.readline():  # the parent is dead, so printing would fail
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    main()

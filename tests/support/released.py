"""What release 0.1.0 (commit e356999) had and wrote. Its files in `tests/released` are never made anew.

`folders.tar.xz` holds four lexical crawls of the demo web on "coral reefs", of 14 pages each: `adaptive` (with a mark),
`genetic` and `deepweb`, which exclude kitchen.example, and `refreshed`, a shark crawl after one recrawl.
"""

import json
import tarfile

from tests.support.needs import ROOT

NAMES = json.loads((ROOT / "tests/released/names.json").read_text("utf-8"))
FOLDERS = {"adaptive": "adaptive", "genetic": "genetic", "deepweb": "deepweb", "refreshed": "shark"}  # and spiders


def released_folder(name, parent):
    with tarfile.open(ROOT / "tests/released/folders.tar.xz") as archive:
        archive.extractall(parent, [each for each in archive if each.name.startswith(name)], filter="data")
    return parent / name

"""Harvest on sites with menus, indexes and long anchors: real crawls of two of Debian's manuals on loopback.

python -m tests.benchmarks.manuals [SPIDER ...]

A topic's relevant pages are those of one part of the manual, told by their file names. Scores are as in `languages`.
"""

import re
import sys
from pathlib import Path
from statistics import mean

from tests.benchmarks.languages import pages_in, score
from tests.support.web import A, Web

TOPICS = {
    "postgresql-doc-15/html": {
        "embedded SQL in C": "ecpg",
        "full text search": "textsearch",
        "client authentication": "auth-|client-auth|gssapi-auth|sspi-auth",
        "data types": "datatype",
        "logical replication": "logical-replication|logicaldecoding",
        "indexes": "indexes|index-|gin|gist|brin|btree|spgist|hash-",
        "Python procedural language": "plpython",
    },
    "python3.11/html": {
        "asynchronous programming": "library/asyncio",
        "email messages": "library/(email|mailbox|smtp|imap|pop)",
        "C extension API": "c-api/|extending/",
        "XML processing": "library/(xml|pyexpat)",
        "graphical user interfaces": "library/(tk|idle|dialog|turtle)",
    },
}


def scores(web, spider):
    for manual, topics in TOPICS.items():
        web.pages = pages_in(Path("/usr/share/doc", manual))
        for topic, names in topics.items():
            relevant = {url for url in web.pages if re.match(names, url.removeprefix(f"{A}/"))}
            yield score(web, topic, relevant, (), spider)


if __name__ == "__main__":
    web = Web()
    for spider in sys.argv[1:] or ("bfs", "shark", "adaptive"):
        harvest, recall, kept = map(mean, zip(*scores(web, spider), strict=True))
        print(f"{spider:10} harvest {harvest:.2f}  recall {recall:.2f}  kept {kept:.2f}", flush=True)
    web.stop()

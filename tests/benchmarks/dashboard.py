"""CPU time of the dashboard's requests on a finished crawl, beside that of `status`. It works on a copy.

python -m tests.benchmarks.dashboard FOLDER
"""

import shutil
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from focused import Results
from focused.ui import site as site_module
from focused.ui.app import create_app
from focused.ui.exposure import Exposure
from tests.support.pages import settings_for


def timed(work):
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def main(source):
    site_module.WAIT = None
    with tempfile.TemporaryDirectory() as root, closing(site_module.Site(settings_for(root), Exposure())) as site:
        results, client = Results(shutil.copytree(source, Path(root, "crawl"))), create_app(site).test_client()
        status = results.status()
        peer = median(timed(results.status)[0] for _ in range(3))
        print(f"{status['pages']:,} pages, {status['kept']:,} kept; status takes {1000 * peer:.0f} ms")

        def report(name, seconds):
            print(f"{name:24}{1000 * seconds:8.0f} ms{seconds / peer:8.1f} × status")

        for name, path in {"overview": "", "list of pages": "/pages"}.items():
            report(name, median(timed(partial(client.get, f"/crawls/crawl{path}"))[0] for _ in range(3)))
        report("the first question", timed(partial(client.get, "/crawls/crawl/review"))[0])
        questions, figures, curator = [], [], site.workspace.curator("crawl")
        for number in range(10):
            url = curator.state().question.url
            questions.append(timed(partial(curator.answer, url, bool(number % 2)))[0])
            figures.append(timed(curator.state)[0])
        report("the next question", median(questions))
        report("the corrected corpus", median(figures))


if __name__ == "__main__":
    main(sys.argv[1])

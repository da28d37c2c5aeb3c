"""A real scrapyd on loopback, with the project's `scrapyd.conf` on a free port."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tests.support.needs import ROOT
from tests.support.redis import free_port
from tests.support.web import wait_until

SCRIPTS = Path(sys.executable).parent
_open = build_opener(ProxyHandler({})).open


class Scrapyd:
    def __init__(self, folder, **environment):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, port = folder, free_port()
        self.url = f"http://127.0.0.1:{port}/"
        config = (ROOT / "scrapyd.conf").read_text("utf-8").replace("6800", str(port))
        (folder / "scrapyd.conf").write_text(config.replace("poll_interval = 1.0", "poll_interval = 0.1"), "utf-8")
        with (folder / "scrapyd.log").open("wb") as log:
            self.process = subprocess.Popen(
                [SCRIPTS / "scrapyd"], cwd=folder, env=os.environ | environment, stdout=log, stderr=log
            )
        wait_until(self._answers)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        try:
            for job in self.ask("listjobs")["running"]:
                self.ask("cancel", project="focused", job=job["id"], signal="KILL")
        finally:
            self.process.kill()
            self.process.wait()

    def ask(self, service, **fields):
        with _open(f"{self.url}{service}.json", urlencode(fields, doseq=True).encode() or None, 120) as reply:
            return json.load(reply)

    def deploy(self, checkout, *options):
        """`scrapyd-deploy` in the checkout, with only the port changed."""
        config = (ROOT / "scrapy.cfg").read_text("utf-8").replace("http://127.0.0.1:6800/", self.url)
        (checkout / "scrapy.cfg").write_text(config, "utf-8")
        command, env = [SCRIPTS / "scrapyd-deploy", *options], os.environ | {"no_proxy": "127.0.0.1"}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # An egg without bytecode would be compiled again by every job.
        done = subprocess.run(command, cwd=checkout, env=env, capture_output=True, text=True, check=False)
        assert '"status": "ok"' in done.stdout, done.stdout + done.stderr

    def schedule(self, spider, *settings, **arguments):
        answer = self.ask("schedule", project="focused", spider=spider, setting=settings, **arguments)
        assert answer["status"] == "ok", answer
        return answer["jobid"]

    def finish(self, job):
        """Waits for the job, and returns its log."""
        wait_until(lambda: job in [done["id"] for done in self.ask("listjobs")["finished"]] or time.sleep(0.2), 240)
        log = "".join(path.read_text("utf-8") for path in self.folder.glob(f"logs/focused/*/{job}.log"))
        assert "Traceback" not in log, log
        return log

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "scrapyd.log").read_text("utf-8")
        try:
            return self.ask("daemonstatus")
        except OSError:
            return None

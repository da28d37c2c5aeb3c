"""Peak memory with sixteen downloads of 60 MB at once: `python -m tests.benchmarks.downloads [SETTING=VALUE ...]`."""

import os
import random
import subprocess
import sys
import tempfile
import threading

from tests.benchmarks.processes import crawl_words
from tests.support.web import Web

COUNT, MEGABYTES = 16, 60
# A crawl begins with 8 requests at once, and would take a while to reach 16.
SCRAPY = f"from focused.crawl import throttle; throttle.FIRST_LIMIT = {COUNT}; import scrapy.cmdline as c; c.execute()"


def main():
    web, together, part = Web(), threading.Barrier(COUNT), random.Random(0).randbytes(10**6)

    def film(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n")
        request.wfile.write(b"Content-Length: %d\r\n\r\n" % (MEGABYTES * 10**6))
        together.wait(60)
        for _ in range(MEGABYTES):
            request.wfile.write(part[:-30] + request.path.encode().ljust(30)[:30])
        return b""

    web.pages = {f"http://f{n}.example/birds.mp4": film for n in range(COUNT)}
    with tempfile.TemporaryDirectory() as folder:
        settings = ("DOWNLOAD_DELAY=0", "FOCUSED_MEDIA=video", "FOCUSED_SITEMAPS=False", *sys.argv[1:])
        words = crawl_words("shark", *settings, topic="birds", seeds=",".join(web.pages), out=folder)
        environment = os.environ | {"http_proxy": web.url, "https_proxy": web.url, "no_proxy": ""}
        process = subprocess.Popen([sys.executable, "-c", SCRAPY, *words], env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        stored = sum(entry.stat().st_size for entry in os.scandir(folder) if entry.name.endswith(".warc.gz"))
    web.stop()
    print(f"exit {status}; {len(web.asked)} requests; {stored / 1e6:.0f} MB archived")
    print(f"peak {usage.ru_maxrss * 1024 / 1e6:.0f} MB; {usage.ru_utime + usage.ru_stime:.1f} CPU-seconds")


if __name__ == "__main__":
    main()

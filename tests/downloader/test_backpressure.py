import time

from tests.support.web import A, page, wait_until

MEGABYTE = bytes(range(256)) * 4096


def test_large_downloads_wait_for_the_oldest_without_timing_out_or_holding_up_pages(web, crawl):
    finished = {}

    def film(request):
        """Each takes under half of the time limit. The last ends well after it."""
        head = b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\nContent-Length: %d\r\n\r\n" % (24 << 20)
        request.wfile.write(head)
        for number in range(24):
            request.wfile.write(MEGABYTE)
            time.sleep(0.25 * (number >= 20))
        finished[request.path] = time.monotonic()
        return b""

    films = [f"{A}/{n}.mp4" for n in range(5)]
    web.pages = {f"{A}/": page(*films, "/a"), f"{A}/a": page("/b"), f"{A}/b": page(), **dict.fromkeys(films, film)}
    limits = ("FOCUSED_MAX_BYTES_IN_FLIGHT=1", "DOWNLOAD_TIMEOUT=4", "CONCURRENT_REQUESTS_PER_DOMAIN=8")
    result = crawl(*limits, "FOCUSED_MEDIA=video", "FOCUSED_WARC=none", spider="bfs")
    assert sorted(web.asked) == sorted(web.pages)
    assert result.query("SELECT size FROM fetches WHERE url LIKE '%.mp4'") == [(24 << 20,)] * 5
    wait_until(lambda: len(finished) == len(films))
    assert max(finished.values()) - min(web.times(f"{A}/0")) > 4, "they came one after another"
    assert web.times(f"{A}/b")[0] < max(finished.values())

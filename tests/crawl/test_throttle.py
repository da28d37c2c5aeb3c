from focused.crawl.throttle import Throttle
from tests.support.web import A, page, prose


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def second(throttle, clock, replies, latency=0.1, strained=False):
    throttle.admits(throttle.limit)
    for number in range(replies):
        clock.now += 1.01 if number == replies - 1 else 0
        throttle.observe(latency, strained)
    return throttle.limit


def test_concurrency_rises_with_throughput_and_falls_on_slow_replies_and_errors():
    throttle = Throttle(64, clock=(clock := Clock()))
    assert [second(throttle, clock, replies) for replies in (80, 160, 150)] == [16, 32, 32]
    assert second(throttle, clock, 100, latency=2) == 22
    assert second(throttle, clock, 100, strained=True) == 15
    assert min(second(throttle, clock, 100, strained=True) for _ in range(9)) == 8


def test_the_byte_cap_holds_as_the_server_sees_it(web, crawl):
    web.pages[f"{A}/"] = page(*(f"/{n}" for n in range(5)), text=prose(sentences=300))
    web.otherwise = lambda url: page(text=prose(sentences=300))
    size = len(web.pages[f"{A}/"])
    assert len(crawl(f"FOCUSED_MAX_BYTES_PER_SECOND={size * 4}", "CONCURRENT_REQUESTS_PER_DOMAIN=8").kept) == 6
    times = web.times()
    assert times[-1] - times[1] >= 4 / 4

"""Webs that are made up as they are asked for. The server answers as a proxy, and directly on 127.0.0.1 to 127.0.0.32.

python -m tests.benchmarks.generated KIND PORT [ARGUMENT]
"""

import asyncio
import contextlib
import random
import sys
import time
from pathlib import Path
from urllib.parse import unquote

from tests.support.web import WORDS, reply

ADDRESSES = [f"127.0.0.{n}" for n in range(1, 33)]
VOCABULARY = {subject: words.split() for subject, words in WORDS.items()}


def made_up(url, links, subjects=("birds", "taxes")):
    rng = random.Random(url)
    words = VOCABULARY[rng.choice(subjects)]
    rare = ["".join(rng.choices("bcdfghklmnprstvaeiou", k=7)) for _ in range(10)]
    text = "".join(f"<p>{' '.join(rng.choices(words + rare + words[:1] * 4, k=60))}.</p>" for _ in range(5))
    anchors = (" ".join(rng.choices(VOCABULARY[rng.choice(subjects)][:8], k=2)) for _ in links)
    items = "".join(f'<li><a href="{link}">{anchor}</a>' for link, anchor in zip(links, anchors, strict=True))
    return reply(200, f"<title>{words[0]} {rare[0]}</title>{text}<ul>{items}</ul>")


async def wide(url, port, argument):
    """25 new links a page, on 5,000 hosts."""
    rng = random.Random(url)
    return made_up(url, [f"http://h{rng.randrange(5000)}.example/p/{rng.getrandbits(40)}" for _ in range(25)])


async def even(url, port, argument):
    """50 equally good hosts, 100 ms away."""
    rng = random.Random(url)
    await asyncio.sleep(0.1)
    links = [f"http://h{rng.randrange(50)}.example/p/{rng.getrandbits(40)}" for _ in range(10)]
    return made_up(url, links, ["birds"])


async def endless(url, port, argument):
    """Ever new hosts that set cookies, and one request in ten failing."""
    await asyncio.sleep(0.2)
    if random.random() < 0.1:
        return random.choice([None, reply(500), reply(503), reply(404)])
    rng = random.Random(url)
    links = [f"http://h{rng.getrandbits(40)}.test:{port}/" for _ in range(6)] + [f"/p/{rng.getrandbits(30)}"]
    return made_up(url, links).replace(b"\r\n", b"\r\nSet-Cookie: id=%d\r\n" % rng.getrandbits(60), 1)


async def files(url, port, argument):
    path = Path(argument, unquote(url.split("/", 3)[3].partition("?")[0]))
    return reply(200, path.read_bytes()) if path.suffix == ".html" and path.is_file() else reply(404)


async def serve(kind, port, argument=None):
    times = []

    async def talk(reader, writer):
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError), contextlib.closing(writer):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                method, url, _ = head.split(" ", 2)
                if method != "GET":  # the stock spider tries to download the public suffix list
                    return
                if url == "/times":
                    writer.write(reply(200, "\n".join(times)))
                    continue
                url = url if "://" in url else f"http://{head.partition('Host: ')[2].split()[0]}{url}"
                if kind is even:
                    times.append(f"{time.monotonic()} {url}")
                answer = reply(404) if url.endswith("/robots.txt") else await kind(url, port, argument)
                if not answer:
                    return
                writer.write(answer)

    await (await asyncio.start_server(talk, ADDRESSES, port, backlog=1024)).serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(globals()[sys.argv[1]], int(sys.argv[2]), *sys.argv[3:]))

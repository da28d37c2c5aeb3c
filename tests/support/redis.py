"""A real Redis on loopback, with an append-only file, that a test may stop and start again."""

import socket
import subprocess

from tests.support.needs import program
from tests.support.web import wait_until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RedisServer:
    def __init__(self, folder, *options, password=None):
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}"
        self.command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(folder)]
        self.command += ["--save", "", "--appendonly", "yes", "--requirepass", password or "", *options]
        self.client = Redis.from_url(self.url, retry=Retry(NoBackoff(), 0))
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        wait_until(self._answers, 30)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        from redis import ConnectionError as NoAnswer

        try:
            return self.client.ping()
        except NoAnswer:
            return False

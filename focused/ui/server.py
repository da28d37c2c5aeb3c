"""Serving the application with waitress."""

import errno
import gc
import logging
import signal
import sys
import threading
from typing import Any

import waitress

from focused.core.errors import Mistake
from focused.ui.app import MAX_REQUEST, create_app
from focused.ui.site import Site

THREADS = 8


class Server:
    def __init__(self, site: Site, port: int) -> None:
        self.site, host = site, site.exposure.host
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
        options = {"threads": THREADS, "ident": "focused", "max_request_body_size": MAX_REQUEST}
        try:
            address = "127.0.0.1" if host == "localhost" else host
            self.waitress: Any = waitress.create_server(create_app(site), host=address, port=port, **options)
        except (OSError, ValueError) as error:
            advice = "; choose another with --port" if getattr(error, "errno", 0) == errno.EADDRINUSE else ""
            cause = getattr(error, "strerror", None) or "there is no such address"
            raise Mistake(f"cannot listen on {host}, port {port}: {cause}{advice}") from None
        shown = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
        self.url = site.exposure.url or f"http://{shown}:{getattr(self.waitress, 'effective_port', port)}/"

    def run(self) -> None:
        """Serves until Ctrl-C, SIGTERM or SIGHUP."""
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
                signal.signal(getattr(signal, name), lambda *_: sys.exit())
        gc.freeze()  # or the collector walks all that is imported, for 100 ms, in the middle of a search
        threading.Thread(target=self.site.engine.library.ranker.warm_up, daemon=True).start()
        self.site.live_searches.keep_fetcher_ready()
        self.waitress.run()

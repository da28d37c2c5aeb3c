"""Where the browser is, and the flags that keep it off the network."""

import shutil
from importlib.util import find_spec

from focused.core.errors import Mistake
from focused.core.userfiles import user_path

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
FLAGS = (
    # No name or address leads anywhere: what the relay does not answer, such as a WebSocket, fails.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--js-flags=--max-old-space-size=512",
)
HOW_TO_GET_ONE = "install Chromium (on Debian: sudo apt install chromium), or give its path with -s FOCUSED_BROWSER="


def find_browser(named: str = "") -> str:
    """The path of the browser that FOCUSED_BROWSER names, or else of the first on PATH."""
    if not find_spec("scrapy_playwright"):
        raise Mistake('FOCUSED_RENDER needs the render extra: pip install ".[render]"')
    if path := next(filter(None, map(shutil.which, [str(user_path(named))] if named else NAMES)), None):
        return path
    lack = f"FOCUSED_BROWSER is {named!r}, which is no program" if named else "FOCUSED_RENDER needs a browser"
    raise Mistake(f"{lack}; {HOW_TO_GET_ONE}")

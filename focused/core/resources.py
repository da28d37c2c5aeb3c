"""The bundled `data/` and `models/` folders, wherever the package is installed."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path


def bundled(folder: str, *parts: str) -> Traversable:
    """A file or folder such as `bundled("data", "topics")`. It may be inside a zipped egg, so it has no path."""
    root = files("focused") / folder
    if not root.is_dir():  # a checkout, where the folder stands beside the package
        root = Path(__file__).resolve().parents[2] / folder
    for part in parts:
        root /= part
    return root

"""The adaptive strategy: it learns, while it crawls, which links pay."""

from focused.strategies.adaptive.strategy import Adaptive

__all__ = ["Adaptive"]

"""The adaptive strategy: trained networks score each link, from its own features and from what the crawl has met.

`evidence` and `features` describe a link. `experience` holds what the crawl has learnt, in `yields` by
place and in an online `regression`. `reward` describes a fetched page. The `networks` turn all that into
probabilities, and `strategy` keeps a `shortlist` of links scored by them.
"""

from focused.strategies.adaptive.strategy import Adaptive

__all__ = ["Adaptive"]

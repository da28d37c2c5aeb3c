"""The direct path to a server: names, addresses, certificates and connections."""

SLOT = "focused"  # a download slot with no delay of its own, since the frontier keeps the hosts' delays

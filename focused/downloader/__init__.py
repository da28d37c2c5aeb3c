"""The direct path to a server: names, addresses, certificates and connections."""

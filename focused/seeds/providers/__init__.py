"""The search services, one file each, behind the Protocol in `base`."""

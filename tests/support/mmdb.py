"""Writes a tiny IPv4 database in the MaxMind DB format."""

import ipaddress
import time


def write_mmdb(path, records, kind="Test-Country", built=None):
    """`records` maps addresses or networks, which must not overlap, to a country's code or to a whole record."""
    nodes, data = [[None, None]], b""
    for network, record in records.items():
        network = ipaddress.ip_network(network)
        *way, last = map(int, f"{int(network.network_address):032b}"[: network.prefixlen])
        node = nodes[0]
        for bit in way:
            if node[bit] is None:
                node[bit] = len(nodes)
                nodes.append([None, None])
            node = nodes[node[bit]]
        node[last] = ("data", len(data))
        data += encode({"country": {"iso_code": record}} if isinstance(record, str) else record)

    def pointer(branch):
        return len(nodes) if branch is None else branch if isinstance(branch, int) else len(nodes) + 16 + branch[1]

    metadata = {
        "node_count": (6, len(nodes)),
        "record_size": (5, 24),
        "ip_version": (5, 4),
        "database_type": kind,
        "languages": ["en"],
        "binary_format_major_version": (5, 2),
        "binary_format_minor_version": (5, 0),
        "build_epoch": (9, int(built or time.time())),
        "description": {"en": "for tests"},
    }
    tree = b"".join(pointer(branch).to_bytes(3) for node in nodes for branch in node)
    path.write_bytes(tree + bytes(16) + data + b"\xab\xcd\xefMaxMind.com" + encode(metadata))
    return path


def encode(value):
    """A number comes as (its type in the format, its value)."""
    if isinstance(value, str):
        kind, size, body = 2, len(value.encode()), value.encode()
    elif isinstance(value, dict):
        kind, size, body = 7, len(value), b"".join(encode(key) + encode(item) for key, item in value.items())
    elif isinstance(value, list):
        kind, size, body = 11, len(value), b"".join(map(encode, value))
    else:
        kind, size = value[0], (value[1].bit_length() + 7) // 8
        body = value[1].to_bytes(size)
    assert size < 29, "longer values need the format's extended sizes"
    return (bytes([kind << 5 | size]) if kind < 8 else bytes([size, kind - 7])) + body

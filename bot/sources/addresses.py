"""Which network addresses the downloader may connect to."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp import AddrInfoType

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python calls these global, or did until lately: Azure's host agent, protocol assignments, relays and examples.
_SPECIAL = [ip_network(name) for name in ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "3fff::/20")]


class PrivateAddress(OSError):
    """A connection was refused because its address is not on the public internet."""


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address in _NAT64 or address.ipv4_mapped:
            return is_public(str(IPv4Address(int(address) & 0xFFFFFFFF)))
        if address not in _GLOBAL_UNICAST or address.sixtofour or address.teredo:  # Tunnels can end anywhere.
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _SPECIAL)


def public_socket(target: AddrInfoType) -> socket.socket:
    """A socket factory that refuses private addresses. It sees the resolved address, so DNS cannot bypass it."""
    family, kind, protocol, _, address = target
    try:
        allowed = is_public(str(address[0]))
    except ValueError:
        allowed = False
    if not allowed:
        raise PrivateAddress
    return socket.socket(family, kind, protocol)

"""Refuses, and records, any connection or name look-up beyond loopback: in pytest and in every process it starts."""

import ipaddress
import os
import sys


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refuse_outside(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if not is_loopback(host):
        # The record fails the test even if the code under test swallows the error.
        with open(os.environ["OUTSIDE_CONNECTIONS"], "a") as record:
            print(host, file=record)
        raise PermissionError(f"Tests may not contact {host}")


sys.addaudithook(refuse_outside)

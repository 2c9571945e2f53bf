"""The address rule, without any connection."""

import socket

import pytest

from bot.sources.addresses import PrivateAddress, is_public, public_socket

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.1
    192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::808:808 2001::1 2001:db8::1
    2002:a00:1::1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1 ff0e::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_address_that_is_not_global_is_refused(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", ["93.184.215.14", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
def test_global_address_is_accepted(address):
    assert is_public(address)


@pytest.mark.parametrize("address", ["127.0.0.1", "0x7f.1", "2130706433"])
def test_no_socket_is_made_for_a_refused_or_oddly_spelt_address(address):
    with pytest.raises(PrivateAddress):
        public_socket((socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, 80)))

from unittest.mock import Mock

import pytest
from aiohttp.test_utils import make_mocked_request
from pydantic import ValidationError

from bot.channels.web import guard
from bot.settings.web import Web

PROXIED = Web(trusted_proxies=("127.0.0.1", "10.0.0.0/8"))


def request_from(peer, headers):
    transport = Mock()
    transport.get_extra_info = lambda name, default=None: (peer, 1) if name == "peername" else None
    return make_mocked_request("POST", "/", headers, transport=transport)


@pytest.mark.parametrize(
    ("settings", "peer", "forwarded", "client"),
    [
        (Web(), "127.0.0.1", "192.0.2.7", "192.0.2.7"),
        (Web(), "10.0.0.5", "192.0.2.7", "10.0.0.5"),
        (PROXIED, "192.0.2.1", "192.0.2.7", "192.0.2.1"),
        (PROXIED, "127.0.0.1", "192.0.2.7", "192.0.2.7"),
        (PROXIED, "127.0.0.1", "198.51.100.1, 192.0.2.7, 10.1.1.1", "192.0.2.7"),
        (PROXIED, "::ffff:127.0.0.1", "192.0.2.7:5123", "192.0.2.7"),
        (PROXIED, "127.0.0.1", "[2001:db8::1:2]:443", "2001:db8::/64"),
        (PROXIED, "127.0.0.1", "192.0.2.7, unknown", "127.0.0.1"),
        (PROXIED, "127.0.0.1", "", "127.0.0.1"),
    ],
)
def test_the_client_is_the_nearest_address_that_is_no_trusted_proxy(
    settings, peer, forwarded, client
):
    assert guard.client_of(request_from(peer, {"X-Forwarded-For": forwarded}), settings) == client


@pytest.mark.parametrize(
    ("peer", "headers", "local"),
    [
        ("127.0.0.1", {"Host": "127.0.0.1:8080"}, True),
        ("127.0.0.1", {"Host": "localhost"}, True),
        ("::1", {"Host": "[::1]:8080"}, True),
        ("192.0.2.7", {"Host": "localhost"}, False),
        ("127.0.0.1", {"Host": "other.example:8080"}, False),
        ("127.0.0.1", {"Host": "127.0.0.1.other.example"}, False),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "192.0.2.7"}, False),
        ("127.0.0.1", {}, False),
    ],
)
def test_this_machine_means_a_loopback_peer_asking_for_a_loopback_host(peer, headers, local):
    assert guard.is_from_this_machine(request_from(peer, headers)) is local


def test_the_public_address_is_a_web_address_with_or_without_its_last_slash():
    assert Web(public_url="https://example.edu/advice/").public_url == "https://example.edu/advice"
    with pytest.raises(ValidationError):
        Web(public_url="example.edu")

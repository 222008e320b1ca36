from types import SimpleNamespace

import pytest
from websockets.datastructures import Headers

from neatrumble_server.host.net.network import LanAddresses
from neatrumble_server.host.net.page_links import PageLinks
from neatrumble_server.host.records import ServerRecord


@pytest.mark.parametrize(
    ("peer", "named", "address"),
    [
        ("127.0.0.1", "127.0.0.1:7447", "192.0.2.1:7447"),  # the host, whose phone must reach it
        ("::1", "[::1]:7447", "192.0.2.1:7447"),
        ("198.51.100.1", "localhost:8000", "localhost:8000"),  # through a container's port
        ("127.0.0.1", "arena.example.org", "arena.example.org"),  # through a proxy
        ("192.0.2.9", "x/../<b>", "192.0.2.2:7447"),
    ],
)
def test_the_link_has_an_address_that_works_for_whoever_asks(peer, named, address):
    connection = SimpleNamespace(
        request=SimpleNamespace(headers=Headers(Host=named)),
        local_address=("192.0.2.2", 7447),
        remote_address=(peer, 50000),
    )
    links = PageLinks(ServerRecord(page_key="key"), LanAddresses(["192.0.2.1:7447"]))
    assert links.link_for(connection) == f"https://{address}/page/key/"

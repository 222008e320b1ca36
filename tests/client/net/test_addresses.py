import os

import pytest
from platformdirs import user_config_path

from neatrumble_client.net.addresses import server_url, token_for
from neatrumble_shared.errors import UserError


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" Den.Local ", "wss://den.local:7447"),
        ("10.0.0.2:9000", "wss://10.0.0.2:9000"),
        ("ws://den", "wss://den:7447"),
        ("::1", "wss://[::1]:7447"),
        ("[::1]:9000", "wss://[::1]:9000"),
        ("WSS://example.org:443/arena/", "wss://example.org:443/arena"),
    ],
)
def test_an_address_becomes_a_url(typed, url):
    assert server_url(typed) == url


@pytest.mark.parametrize("typed", ["", "a b", "den:port", "den:70000", "http://den", "a..b", "[x"])
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(UserError, match="not an address"):
        server_url(typed)


def test_each_server_gets_its_own_lasting_token_from_a_private_file():
    urls = ["wss://a:1", "wss://a:2", "wss://b:1", "wss://127.0.0.1:1"]
    tokens = [token_for(url) for url in urls]
    assert len(set(tokens)) == 4
    assert tokens == [token_for(url) for url in urls]
    assert token_for("wss://localhost:2") == tokens[-1]
    assert (
        os.name == "nt" or (user_config_path("neatrumble") / "identity").stat().st_mode & 0o077 == 0
    )

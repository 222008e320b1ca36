"""The command that settles which certificate a server should show."""

from typing import Annotated

import typer

from neatrumble_client.commands.console import Address, Json, show
from neatrumble_client.net import trust as known_servers
from neatrumble_client.net.addresses import server_url, short_address
from neatrumble_shared.wire.results import Done


def trust(
    address: Address,
    fingerprint: Annotated[str, typer.Argument(help="As the host reads it from the server.")],
    as_json: Json = False,
) -> None:
    """Accept a server's new certificate."""
    url = server_url(address)
    known_servers.trust(url, fingerprint)
    done = Done(f"that certificate is now expected at {short_address(url)}")
    show(done, [done.text], as_json)


COMMANDS = (trust,)

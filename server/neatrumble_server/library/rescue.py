"""The last resort of a server or a training run that must end while it cannot save."""

from collections.abc import Mapping, Sequence

from neatrumble_server.bots.bot import Bot
from neatrumble_server.library.database import sqlite_url
from neatrumble_server.library.library import Library
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.outputs import default_library


def rescue(
    bots: Sequence[Bot], rewards: Mapping[str, float], origin: str, *, private: bool = False
) -> str:
    """Save the bots in a library of their own in the data folder. Return how to get them back."""
    url = sqlite_url(default_library().with_name("rescue.sqlite"))
    try:
        with Library(url) as library:
            note = f"from {origin}"
            ref = library.save("rescued", bots, rewards=rewards, note=note, private=private).ref
    except UserError as failure:
        return f"what the bots learned since they were last saved is lost, as {failure}"
    return f'get the bots with: neatrumble-server library export {ref} FILE --db "{url}"'

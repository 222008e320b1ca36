"""The page worker's jobs. It only reads the library."""

from functools import cache

import msgspec
from sqlalchemy.orm import configure_mappers

from neatrumble_server.library.database import Database
from neatrumble_server.page import rendering
from neatrumble_server.page.scene import Scene

_database = cache(Database)


def prepare() -> None:
    rendering.prepare()
    configure_mappers()


def render(url: str | None, scene: bytes, view: str, query: dict[str, str]) -> rendering.Document:
    """The scene comes as MessagePack, which costs the game far less than pickling it."""
    return rendering.render(_database(url), msgspec.msgpack.decode(scene, type=Scene), view, query)

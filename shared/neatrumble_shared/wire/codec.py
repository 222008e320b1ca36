"""Messages to bytes and back. A decoder returns a valid message or raises `Malformed`.

msgpack packs and unpacks; msgspec checks what was unpacked against the declared messages.
"""

from collections.abc import Sized
from typing import Any, NoReturn, TypeVar, cast

import msgpack
import msgspec

from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import MAX_CLIENT_ITEMS, MAX_SERVER_ITEMS, PROTOCOL_VERSION
from neatrumble_shared.wire.messages import ClientMessage, Hello, ServerMessage
from neatrumble_shared.wire.text import plain_line

_Decoded = TypeVar("_Decoded")


class Malformed(UserError):
    pass


class WrongVersion(UserError):
    pass


class _Version(msgspec.Struct):
    """The one part of `Hello` that every version of the protocol keeps."""

    protocol: int


class _Asked(msgspec.Struct, tag="Ask"):
    id: int


# The union is looked through once here, and not for each message.
class _FromClient(msgspec.Struct, array_like=True):
    message: ClientMessage


class _FromServer(msgspec.Struct, array_like=True):
    message: ServerMessage


_BINARY = (bytes,)  # left as they are, and never taken from text


def encode(message: ClientMessage | ServerMessage) -> bytes:
    return cast(bytes, msgpack.packb(msgspec.to_builtins(message, builtin_types=_BINARY)))


def _no_extension(code: int, data: bytes) -> NoReturn:
    raise ValueError("no message has an extension type")


def _unpack(data: bytes | str, most_items: int) -> Any:
    if isinstance(data, str):
        raise Malformed("messages are binary msgpack, not text")
    items = 0

    def count(container: Sized) -> Sized:
        nonlocal items
        if (items := items + len(container) + 1) > most_items:
            raise ValueError(f"more than {most_items:,} items")
        return container

    try:
        # Unpacking makes room for a list as soon as it reads its length. Skipping makes none, and
        # proves that every item is there.
        scout = msgpack.Unpacker(max_buffer_size=len(data) or 1)
        scout.feed(data)
        scout.skip()
        return msgpack.unpackb(
            data,
            list_hook=count,
            object_hook=count,
            ext_hook=_no_extension,
            max_array_len=most_items,
            max_map_len=most_items,
            max_ext_len=0,
            strict_map_key=False,
        )
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        detail = plain_line(str(error)[:300]) or type(error).__name__
        raise Malformed(f"it cannot be unpacked ({detail})") from None


def _check(value: Any, kind: type[_Decoded]) -> _Decoded:
    try:
        return msgspec.convert(value, kind, builtin_types=_BINARY)
    except msgspec.ValidationError as error:
        raise Malformed(plain_line(str(error)[:300]).replace("$[0]", "$")) from None


def decode_client(data: bytes | str) -> ClientMessage:
    return _check([_unpack(data, MAX_CLIENT_ITEMS)], _FromClient).message


def decode_server(data: bytes | str) -> ServerMessage:
    return _check([_unpack(data, MAX_SERVER_ITEMS)], _FromServer).message


def decode_hello(data: bytes | str) -> Hello:
    """Judge the version before all else, so that a mismatch is never taken for another fault."""
    value = _unpack(data, MAX_CLIENT_ITEMS)
    theirs = _check(value, _Version).protocol
    if theirs != PROTOCOL_VERSION:
        older = "your copy of neatrumble" if theirs < PROTOCOL_VERSION else "the server"
        raise WrongVersion(
            f"you speak protocol {theirs} and the server speaks {PROTOCOL_VERSION}: update {older}"
        )
    return _check(value, Hello)


def asked_id(data: bytes | str) -> int:
    """The id of an `Ask` whose request is not valid, so that it can be refused like any other."""
    return _check(_unpack(data, MAX_CLIENT_ITEMS), _Asked).id

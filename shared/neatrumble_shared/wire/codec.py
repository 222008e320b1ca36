"""Messages to bytes and back. A decoder returns a valid message or raises `Malformed`."""

from typing import TypeVar

import msgspec
from msgspec.msgpack import Decoder, Encoder

from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import PROTOCOL_VERSION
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


_ENCODER = Encoder()
_FROM_CLIENT: Decoder[ClientMessage] = Decoder(ClientMessage)
_FROM_SERVER: Decoder[ServerMessage] = Decoder(ServerMessage)
_VERSION, _HELLO, _ASKED = Decoder(_Version), Decoder(Hello), Decoder(_Asked)


def encode(message: ClientMessage | ServerMessage) -> bytes:
    return _ENCODER.encode(message)


def _decode(decoder: Decoder[_Decoded], data: bytes | str) -> _Decoded:
    if isinstance(data, str):
        raise Malformed("messages are binary msgpack, not text")
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Malformed(plain_line(str(error)[:300])) from None


def decode_client(data: bytes | str) -> ClientMessage:
    return _decode(_FROM_CLIENT, data)


def decode_server(data: bytes | str) -> ServerMessage:
    return _decode(_FROM_SERVER, data)


def decode_hello(data: bytes | str) -> Hello:
    """Judge the version before all else, so that a mismatch is never taken for another fault."""
    theirs = _decode(_VERSION, data).protocol
    if theirs != PROTOCOL_VERSION:
        older = "your copy of neatrumble" if theirs < PROTOCOL_VERSION else "the server"
        raise WrongVersion(
            f"you speak protocol {theirs} and the server speaks {PROTOCOL_VERSION}: update {older}"
        )
    return _decode(_HELLO, data)


def asked_id(data: bytes | str) -> int:
    """The id of an `Ask` whose request is not valid, so that it can be refused like any other."""
    return _decode(_ASKED, data).id

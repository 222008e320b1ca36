"""A genome as the library holds it: `Genome.to_bytes`, or a bitmap form if that is shorter.

In a dense genome the links' ends take over a third of the room, and a bitmap of them next to none.
Neither form is compressed, so reading one takes time and memory in proportion to its size.
"""

import msgspec
import numpy as np

from neatrumble_server.neat.genes import MAX_LINKS, MAX_NODES
from neatrumble_server.neat.genome import STORED_LINK, Genome
from neatrumble_shared.errors import UserError

_Names = tuple[str, ...]
# Inputs, outputs and nodes as in the plain form; the count of all nodes; a bit for each target
# after the inputs and each source; and for each set bit, whether it is enabled, and its weight.
_Bitmap = tuple[_Names, _Names, bytes, int, bytes, bytes, bytes]
_BITMAP_START = b"\x97"  # a MessagePack array of seven; the plain form is one of four


def encode(genome: Genome) -> bytes:
    plain, count = genome.to_bytes(), len(genome.nodes)
    inputs, outputs, nodes, wires = msgspec.msgpack.decode(plain)
    links = np.frombuffer(wires, STORED_LINK)
    places = (links["target"].astype(np.int64) - genome.first_output) * count + links["source"]
    linked, order = np.zeros((count - genome.first_output) * count, np.bool_), np.argsort(places)
    linked[places] = True
    parts = np.packbits(linked), np.packbits(links["on"][order]), links["weight"][order]
    bitmap = msgspec.msgpack.encode((inputs, outputs, nodes, count, *(p.tobytes() for p in parts)))
    return min(plain, bitmap, key=len)


def decode(data: bytes) -> Genome:
    """Either form is checked by `Genome.from_bytes`."""
    if not data.startswith(_BITMAP_START):
        return Genome.from_bytes(data)
    try:
        inputs, outputs, nodes, count, linked, on, weights = msgspec.msgpack.decode(
            data, type=_Bitmap
        )
        if (
            not 0 < count <= MAX_NODES
            or len(linked) > MAX_NODES**2 // 8
            or len(weights) > 8 * MAX_LINKS
        ):
            raise ValueError("it is too large")
        places = np.flatnonzero(np.unpackbits(np.frombuffer(linked, np.uint8)))
        if len(weights) != 8 * len(places):
            raise ValueError("its links and weights do not match")
        links = np.empty(len(places), STORED_LINK)
        links["target"], links["source"] = places // count + 1 + len(inputs), places % count
        links["on"] = np.unpackbits(np.frombuffer(on, np.uint8), count=len(places))
        links["weight"] = np.frombuffer(weights, "<f8")
    except (msgspec.DecodeError, ValueError) as error:
        raise UserError(f"a genome is damaged: {error}") from None
    return Genome.from_bytes(msgspec.msgpack.encode((inputs, outputs, nodes, links.tobytes())))


def plain(data: bytes) -> bytes:
    """The form that a digest hashes, and that exported files hold."""
    return decode(data).to_bytes() if data.startswith(_BITMAP_START) else data

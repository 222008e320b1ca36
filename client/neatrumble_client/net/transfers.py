"""Taking a save home and bringing one. Both wait for the network: from a window, use a thread."""

from pathlib import Path

from neatrumble_client.net.connection import Connection
from neatrumble_shared.util.files import read_bytes
from neatrumble_shared.util.outputs import Outputs
from neatrumble_shared.wire.limits import CHUNK_BYTES, MAX_FILE_BYTES
from neatrumble_shared.wire.requests import Fetch, Pull, Push, Upload
from neatrumble_shared.wire.results import SaveInfo


def pull(link: Connection, save: str, path: Path, *, force: bool = False) -> SaveInfo:
    """Write a save to a file, which appears only when it is whole."""
    outputs = Outputs(path, force=force)
    parcel = link.request(Pull(save)).result()
    with outputs.replacing(path) as scratch, scratch.open("wb") as file:
        for offset in range(0, min(parcel.size, MAX_FILE_BYTES), CHUNK_BYTES):
            file.write(link.request(Fetch(offset)).result().data)
    return parcel.save


def push(link: Connection, path: Path, name: str | None = None) -> SaveInfo:
    data = read_bytes(path, MAX_FILE_BYTES)
    for offset in range(0, max(len(data), 1), CHUNK_BYTES):
        link.request(Upload(offset, data[offset : offset + CHUNK_BYTES])).result()
    return link.request(Push(name)).result()

"""Taking a save home and bringing one. Both wait for the network: from a window, use a thread."""

import tempfile
from pathlib import Path

from neatrumble_client.connection import Connection
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import CHUNK_BYTES, MAX_FILE_BYTES
from neatrumble_shared.wire.requests import Fetch, Pull, Push, Upload
from neatrumble_shared.wire.results import SaveInfo


def pull(link: Connection, save: str, path: Path) -> SaveInfo:
    """Write a save to a file, which appears only when it is whole."""
    parcel = link.request(Pull(save)).result()
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                for offset in range(0, min(parcel.size, MAX_FILE_BYTES), CHUNK_BYTES):
                    file.write(link.request(Fetch(offset)).result().data)
            draft.replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    return parcel.save


def push(link: Connection, path: Path, name: str | None = None) -> SaveInfo:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    for offset in range(0, max(len(data), 1), CHUNK_BYTES):
        link.request(Upload(offset, data[offset : offset + CHUNK_BYTES])).result()
    return link.request(Push(name)).result()

"""The replays that the player has kept on this computer."""

import itertools
import re
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from neatrumble_shared.errors import UserError
from neatrumble_shared.replay.contents import Header
from neatrumble_shared.replay.file import SUFFIX, Replay, read_header
from neatrumble_shared.util.files import write_file


def folder() -> Path:
    return user_data_path("neatrumble", appauthor=False) / "replays"


def file_name(header: Header) -> str:
    """One that every system allows, whatever the title holds."""
    words = "-".join(re.findall(r"\w+", header.title.lower()))[:50] or "replay"
    return f"{time.strftime('%Y-%m-%d-%H%M%S', time.localtime(header.time))}-{words}{SUFFIX}"


def keep(replay: Replay) -> Path:
    try:
        folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot make {folder()}: {error.strerror}") from None
    wanted = folder() / file_name(replay.header)
    others = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    path = next(path for path in itertools.chain([wanted], others) if not path.exists())
    write_file(path, replay.data)
    return path


def listing() -> dict[Path, Header]:
    """Newest first."""
    found = {}
    for path in sorted(folder().glob(f"*{SUFFIX}"), reverse=True):
        with suppress(UserError):
            found[path] = read_header(path)
    return found

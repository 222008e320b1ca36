"""What the window remembers from one evening to the next, in one JSON file."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field
from platformdirs import user_config_path

from neatrumble_shared.errors import UserError
from neatrumble_shared.util.files import write_file

RECENT_SERVERS = 8
SMALLEST_WINDOW = (960, 540)

_Side = Annotated[int, Meta(ge=200, le=16384)]


class Preferences(Struct):
    name: str = "Pilot"
    colour: Annotated[int, Meta(ge=0, le=7)] = 0
    recent: list[str] = field(default_factory=list)  # addresses, newest first
    volume: Annotated[float, Meta(ge=0, le=1)] = 0.7
    muted: bool = False
    shake: bool = True
    kill_cam: bool = True
    fullscreen: bool = False
    window: tuple[_Side, _Side] = (1280, 720)
    keys: dict[str, int] = field(default_factory=dict)  # action -> scancode, where not the default
    hint_seen: bool = False
    tutorial_offered: bool = False
    medals: dict[str, str] = field(default_factory=dict)  # the best, by the cup's built-in rival

    def remember_server(self, address: str) -> None:
        others = [known for known in self.recent if known != address]
        self.recent = [address, *others][:RECENT_SERVERS]


def preferences_path() -> Path:
    return user_config_path("neatrumble", appauthor=False) / "window.json"


def load_preferences(path: Path) -> Preferences:
    """Raise UserError for a damaged file, which is left as it is to be mended."""
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Preferences)
    except FileNotFoundError:
        return Preferences()
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise UserError(f"cannot read {path}: {error}; mend or delete it") from None


def save_preferences(preferences: Preferences, path: Path) -> None:
    """Replace the file in one step: another window may be reading it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, msgspec.json.format(msgspec.json.encode(preferences)))

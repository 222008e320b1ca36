"""Every setting of a server, with its range, and the TOML file that holds them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.hero import HeroMode
from neatrumble_server.bots.recipes import Recipe, preset
from neatrumble_server.library.names import check_name
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rewards import check_rewards
from neatrumble_shared.rules import BASE_SHIPS, MAX_SHIPS, SCRIPTED_PILOTS, WINNING_SCORE
from neatrumble_shared.util.spelling import known
from neatrumble_shared.wire.limits import DEFAULT_PORT, Code

DEFAULT_NAME = "main"
DEFAULT_BOTS = 10
_EXPECTED_PEOPLE = 6
_MAX_FILE_CHARACTERS = 100_000

Count = Annotated[int, Meta(ge=0, le=100_000)]


class Practice(Struct, frozen=True, forbid_unknown_fields=True):
    share: Annotated[float, Meta(ge=0, le=1)] | None = None
    workers: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] | None = None
    niceness: Annotated[int, Meta(ge=0, le=19)] = 19
    lesson_arena_hours: Annotated[float, Meta(ge=0.25, le=16)] = 1.0
    pace_levels: bool = True
    ladder: bool = True


class Quotas(Struct, frozen=True, forbid_unknown_fields=True):
    """For each person who is not an admin."""

    saves: Count = 200
    megabytes: Count = 500
    saves_per_hour: Count = 60
    loads_per_hour: Count = 120
    adoptions: Count = 3


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """None stands for "as it was last time", or for a value that is worked out."""

    name: Annotated[str, Meta(max_length=40)] | None = None
    host: str = "0.0.0.0"
    port: Annotated[int, Meta(ge=0, le=65535)] = DEFAULT_PORT
    db: str | None = None
    code: Code | None = None
    admin_code: Code | None = None
    discovery: bool = True
    certificate: str | None = None
    key: str | None = None
    mode: Literal["free", "hero"] | None = None
    preset: str | None = None
    source: str | None = field(default=None, name="from")
    bots: Annotated[int, Meta(ge=0, le=MAX_SHIPS)] | None = None
    partners: tuple[str, ...] = ()
    seats: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] | None = None
    winning_score: Annotated[int, Meta(ge=0, le=10_000)] = WINNING_SCORE
    seed: Annotated[int, Meta(ge=0, le=2**62)] | None = None
    autosave_seconds: Annotated[float, Meta(ge=0.2, le=3600)] = 30.0
    database_patience: Annotated[float, Meta(ge=0.1, le=30)] = 5.0
    rewards: dict[str, float] = {}
    recipe: dict[str, Any] = {}
    practice: Practice = Practice()
    quotas: Quotas = Quotas()
    hero: HeroMode = HeroMode()

    def __post_init__(self) -> None:
        if self.name is not None:
            check_name(self.name, "a server's name")
        if not self.host.strip():
            raise UserError("host is empty; give 127.0.0.1 for this computer, 0.0.0.0 for the LAN")
        for pilot in self.partners:
            if pilot.strip().lower() not in SCRIPTED_PILOTS:
                raise unknown("sparring partner", pilot, SCRIPTED_PILOTS)
        ships = (self.bots or 0) + len(self.partners)
        if ships > self.capacity:
            raise UserError(f"{ships} bots and partners do not fit in {self.capacity} seats")
        if self.key and not self.certificate:
            raise UserError("a key needs its certificate")
        check_rewards(self.rewards)
        self.bot_recipe(self.preset)

    @property
    def capacity(self) -> int:
        return self.seats or MAX_SHIPS

    def room(self, ships: int) -> int:
        """How many ships the world is sized for, when it starts with so many."""
        return self.seats or min(max(ships + _EXPECTED_PEOPLE, BASE_SHIPS), MAX_SHIPS)

    def bot_recipe(self, preset_name: str | None) -> Recipe:
        return changed(preset(preset_name or "default").recipe, self.recipe)


def load_settings(path: Path | None, given: Mapping[str, object]) -> Settings:
    """Read a file, if there is one. What is `given`, and not None, wins over it."""
    table = _read(path) if path else {}
    table |= {key: value for key, value in given.items() if value is not None}
    for key in ("mode", "preset"):
        if isinstance(table.get(key), str):
            table[key] = table[key].strip().lower()
    try:
        return msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        place = f" in {path} or the options" if path else ""
        raise UserError(f"bad settings{place}: {str(error).replace('`$.', '`')}") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_FILE_CHARACTERS + 1)
        if len(text) > _MAX_FILE_CHARACTERS:
            raise UserError(f"{path} is longer than {_MAX_FILE_CHARACTERS:,} characters")
        table = _spelt_right(tomllib.loads(text), Settings)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None
    # A file that the settings name lies beside them, wherever the server is started from.
    for key in ("certificate", "key", "from"):
        if isinstance(name := table.get(key), str):
            beside = path.parent / Path(name.strip()).expanduser()
            if key != "from" or (beside.suffix.lower() == ".toml" and beside.exists()):
                table[key] = str(beside)
    return table


def _spelt_right(table: Mapping[str, Any], struct: type[Struct]) -> dict[str, Any]:
    """Keys may be in any letter case, and an unknown one gets a suggestion."""
    defaults = {entry.encode_name: entry.default for entry in msgspec.structs.fields(struct)}
    spelt = {}
    for typed, value in table.items():
        if (key := known("setting", typed, defaults)) in spelt:
            raise UserError(f"the setting {key} is given twice")
        nested = isinstance(value, dict) and isinstance(defaults[key], Struct)
        spelt[key] = _spelt_right(value, type(defaults[key])) if nested else value
    return spelt

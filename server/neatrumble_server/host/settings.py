"""Every setting of a server, with its range, and the TOML file that holds them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from neatrumble_server.bots.changes import changed
from neatrumble_server.bots.recipes import Recipe, preset
from neatrumble_server.library.names import check_name
from neatrumble_server.modes import GameMode
from neatrumble_server.modes.free_for_all import FreeForAll
from neatrumble_server.modes.hero import HeroMode
from neatrumble_server.modes.teams import HoldTheHill, Score, Seconds, TeamDeathmatch
from neatrumble_server.modes.waves import Waves
from neatrumble_shared.errors import UserError
from neatrumble_shared.rewards import DEFAULT_REWARDS, check_rewards
from neatrumble_shared.rules import BASE_SHIPS, MAX_SHIPS, SCRIPTED_PILOTS, WINNING_SCORE
from neatrumble_shared.scenarios import Mode
from neatrumble_shared.util.mistakes import Mistake, at, under
from neatrumble_shared.util.settings import converted, tidied
from neatrumble_shared.util.spelling import fold, known
from neatrumble_shared.util.toml import read_toml
from neatrumble_shared.util.toml_advice import SINGLE_QUOTES
from neatrumble_shared.wire.limits import DEFAULT_PORT, MAX_SQUAD, Code

DEFAULT_NAME = "main"
DEFAULT_BOTS = 10
_ROOM_STEP = 8  # ships, so that not every arrival changes the world

Count = Annotated[int, Meta(ge=0, le=100_000)]


class Practice(Struct, frozen=True, forbid_unknown_fields=True):
    share: Annotated[float, Meta(ge=0, le=1)] | None = None
    workers: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] | None = None
    niceness: Annotated[int, Meta(ge=0, le=19)] = 19
    lesson_arena_hours: Annotated[float, Meta(ge=0.25, le=16)] = 1.0
    pace_levels: bool = True
    ladder: bool = True


class Rounds(Struct, frozen=True, forbid_unknown_fields=True):
    countdown_seconds: Annotated[float, Meta(ge=0, le=60)] = 3.0
    standings_seconds: Annotated[float, Meta(ge=0, le=600)] = 8.0


class ChallengeRounds(TeamDeathmatch, frozen=True):
    winning_score: Score = 10
    round_seconds: Seconds = 60.0


class Grounds(Struct, frozen=True, forbid_unknown_fields=True):
    workers: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 4
    turn_seconds: Annotated[float, Meta(ge=1, le=3600)] = 60.0


class Quotas(Struct, frozen=True, forbid_unknown_fields=True):
    """For each person who is not an admin."""

    saves: Count = 200
    megabytes: Count = 500
    saves_per_hour: Count = 60
    loads_per_hour: Count = 120
    replays_per_hour: Count = 120
    replacements: Count = 50
    adoptions: Count = MAX_SQUAD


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
    mode: Mode | None = None
    map: str | None = None
    preset: str | None = None
    source: str | None = field(default=None, name="from")
    solo: bool = False
    bots: Annotated[int, Meta(ge=0, le=MAX_SHIPS)] | None = None
    partners: tuple[str, ...] = ()
    seats: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] | None = None
    winning_score: Annotated[int, Meta(ge=0, le=10_000)] = WINNING_SCORE
    seed: Annotated[int, Meta(ge=0, le=2**62)] | None = None
    autosave_seconds: Annotated[float, Meta(ge=0.2, le=3600)] = 30.0
    kept_autosaves: Annotated[int, Meta(ge=0, le=2000)] = 500
    replay_megabytes: Annotated[float, Meta(ge=0, le=100_000)] = 200.0
    database_patience: Annotated[float, Meta(ge=0.1, le=30)] = 5.0
    rewards: dict[str, float] = {}
    recipe: dict[str, Any] = {}
    practice: Practice = Practice()
    grounds: Grounds = Grounds()
    quotas: Quotas = Quotas()
    rounds: Rounds = Rounds()
    teams: TeamDeathmatch = TeamDeathmatch()
    hill: HoldTheHill = HoldTheHill()
    waves: Waves = Waves()
    hero: HeroMode = HeroMode()
    challenges: ChallengeRounds = ChallengeRounds()

    def __post_init__(self) -> None:
        if self.name is not None:
            with at("name"):
                check_name(self.name, "a server's name")
        if not self.host.strip():
            advice = "give 127.0.0.1 for this computer, 0.0.0.0 for the LAN"
            raise Mistake(("host",), f"host is empty; {advice}")
        with at("partners"):
            for pilot in self.partners:
                known("sparring partner", pilot, SCRIPTED_PILOTS)
        ships = (self.bots or 0) + len(self.partners)
        if ships > self.capacity:
            message = f"{ships} bots and partners do not fit in {self.capacity} seats"
            raise Mistake(("seats",), message)
        if self.key and not self.certificate:
            raise Mistake(("key",), "a key needs its certificate")
        for term, value in self.rewards.items():
            with at("rewards", term):
                check_rewards({term: value})
        with at("preset"):
            preset(self.preset or "default")
        with under("recipe"):
            self.bot_recipe(self.preset)

    @property
    def capacity(self) -> int:
        return self.seats or MAX_SHIPS

    def room(self, ships: int) -> int:
        """How many ships the world is sized for, while so many are seated."""
        return self.seats or max(ships + -ships % _ROOM_STEP, BASE_SHIPS)

    def game_mode(self, name: Mode) -> GameMode:
        match name:
            case "free":
                return FreeForAll(self.winning_score)
            case "teams":
                return self.teams
            case "hill":
                return self.hill
            case "waves":
                return self.waves
            case "hero":
                return self.hero

    def bot_recipe(self, preset_name: str | None) -> Recipe:
        return changed(preset(preset_name or "default").recipe, self.recipe)


def load_settings(path: Path | None, given: Mapping[str, object]) -> Settings:
    """Read a file, if there is one. What is `given`, and not None, wins over it."""
    options = _tidied({key: value for key, value in given.items() if value is not None})
    if path is None:
        return converted(options, Settings)
    with read_toml(path).located() as typed:
        table = _with_paths(_tidied(typed), path.parent)
        try:
            return converted(table | options, Settings)
        except Mistake as mistake:
            if mistake.path and mistake.path[0] in options:
                raise UserError(str(mistake)) from None  # the file is not to blame
            raise


def _tidied(typed: Mapping[str, Any]) -> dict[str, Any]:
    example = msgspec.to_builtins(Settings(rewards=DEFAULT_REWARDS))
    table = tidied(typed, Settings, example | {"recipe": msgspec.to_builtins(Recipe())})
    if "preset" in table:
        table["preset"] = fold(table["preset"])
    for key in table.keys() & {"host", "name", "from", "map", "certificate", "key"}:
        table[key] = table[key].strip(" ")
    return table


def _with_paths(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A file that the settings name lies beside them, wherever the server is started from."""
    for key in ("certificate", "key", "from", "map", "db"):
        if (name := table.get(key)) is None:
            continue
        # In double quotes, C:\new\table.toml holds a line break and a tab.
        if any(character < " " for character in name):
            raise Mistake((key,), SINGLE_QUOTES)
        beside = folder / os.path.expanduser(name)
        is_machine = key == "from" and beside.suffix.lower() == ".toml" and os.path.exists(beside)
        is_map_file = key == "map" and beside.suffix != ""
        if is_machine or is_map_file or key in ("certificate", "key"):
            table[key] = str(beside)
    return table

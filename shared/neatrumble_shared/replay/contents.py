"""What a replay holds. A later release may add fields with defaults, and take none away."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from neatrumble_shared.wire.text import plain_line

FRAME_RATE = 30
BLOCK_FRAMES = 4 * FRAME_RATE
MAX_MINUTES = 120
KEPT_SECONDS = 30  # of a live game
MAX_SEATS = 256
MAX_PIXELS = 20_000

# Stored as their place in these.
WEAPONS = ("laser", "double", "triple", "rocket", "mine")
EVENTS = ("fired", "hit", "blast", "killed", "picked_up", "spawned", "bumped", "round_won")

Text = Annotated[str, Meta(max_length=300)]
Seat = Annotated[int, Meta(ge=0, lt=MAX_SEATS)]
Count = Annotated[int, Meta(ge=0, lt=2**31)]
Pixels = Annotated[float, Meta(ge=-MAX_PIXELS, le=MAX_PIXELS)]
Radius = Annotated[float, Meta(ge=0, le=500)]
Weapon = Annotated[int, Meta(ge=0, lt=len(WEAPONS))]
Phase = Literal["fight", "countdown", "standings"]
Reach = Annotated[float, Meta(ge=1, le=8000)]
Wall = tuple[Pixels, Pixels, Pixels, Pixels, Reach]  # its two ends, and its thickness


class Stored(Struct, omit_defaults=True, forbid_unknown_fields=True):
    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            if isinstance(text := getattr(self, name), str):
                setattr(self, name, plain_line(text))


class Sizes(Stored):
    """The radii of what is drawn, by the rules that it was played under."""

    ship: Radius
    powerup: Radius
    blasts: Annotated[list[Radius], Meta(min_length=len(WEAPONS), max_length=100)]  # by weapon


class Header(Stored):
    title: Text
    frames: Annotated[int, Meta(ge=1, le=(MAX_MINUTES + 1) * 60 * FRAME_RATE)]
    sizes: Sizes
    time: Annotated[float, Meta(ge=0, le=2**34)] | None = None  # when it ended, if played live
    result: Text = ""
    subject: Text = ""  # the name of the ship to follow at first

    @property
    def seconds(self) -> float:
        return self.frames / FRAME_RATE


class Pilot(Stored):
    seat: Seat
    name: Text
    kind: Literal["person", "bot", "script"]
    colour: Seat
    team: Seat = 0
    hero: bool = False
    owner: Text = ""  # of its squad, whose colour it has
    squad: Text = ""
    side: Literal["", "a", "b"] = ""  # in a duel


class Stage(Stored):
    """What stays the same through a block."""

    world_size: Annotated[float, Meta(ge=500, le=MAX_PIXELS)]
    pilots: Annotated[list[Pilot], Meta(max_length=MAX_SEATS)]
    mode: Text
    winning_score: Count = 0
    walls: Annotated[list[Wall], Meta(max_length=256)] = []
    teams: Annotated[list[Text], Meta(max_length=2)] = []  # their names, if there are sides
    caption: Text = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.teams = [plain_line(name) for name in self.teams]


class Status(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What changes now and then. Pairs are of teams 1 and 2."""

    round: Count
    speed: Annotated[int, Meta(ge=0, le=1000)] = 1  # of the game; 0 while it was paused
    seconds_left: Count | None = None
    powerup: tuple[Pixels, Pixels, Weapon] | None = None
    beacon: tuple[Pixels, Pixels] | None = None
    goal: Literal["kills", "team_kills", "hill", "elimination", "waves"] = "kills"
    phase: Phase = "fight"
    wait: Count = 0  # seconds until the next phase or wave
    scores: tuple[Count, Count] = (0, 0)
    wins: tuple[Count, Count] = (0, 0)
    winner: Seat = 0  # in the standings: a seat if the goal is kills, else a team or 0
    wave: Count = 0
    hill: tuple[Pixels, Pixels, Reach] | None = None
    holder: Annotated[int, Meta(ge=0, le=2)] = 0


class Block(Stored):
    """Some frames, which can be read without any others."""

    stage: Stage
    statuses: Annotated[list[Status], Meta(min_length=1, max_length=BLOCK_FRAMES)]  # by frame
    tables: dict[str, dict[str, bytes]]  # see `tables`


def clock_text(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))

"""The protocol's version, timings and limits."""

from typing import Annotated, Literal

from msgspec import Meta

PROTOCOL_VERSION = 3
DEFAULT_PORT = 7447
SERVICE_TYPE = "_neatrumble._tcp.local."

TICKS_PER_SNAPSHOT = 2
NEUTRAL_AFTER_SECONDS = 0.25
SILENT_SECONDS = 10.0
SEAT_HELD_SECONDS = 120.0
RECORDED_SECONDS = 120.0  # of each player's flying
LEAST_SECONDS_IN_SIGHT = 5  # of them with an enemy near, to teach a bot

MAX_CLIENT_MESSAGE = 128 * 1024
MAX_SERVER_MESSAGE = 16 * 1024 * 1024
# Items of all the lists and maps in one message. Each may cost a hundred times its one byte.
MAX_CLIENT_ITEMS = 10_000
MAX_SERVER_ITEMS = 2_000_000
CHUNK_BYTES = 64 * 1024
MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_MACHINE_CHARACTERS = 30_000
MAX_NAME = 32
MAX_CHAT = 300
MAX_NOTE = 1000
MAX_CODE = 64
MAX_PROOFS = 256
MAX_SPEED = 16
COLOURS = 8
UNTITLED = "untitled"  # a course that has been edited, and not saved
MAX_SQUAD, USUAL_SQUAD = 5, 3  # bots
MAX_TRAINERS = 8  # of one squad, besides its owner
CHALLENGE_ROUNDS = 3
OFFER_SECONDS = 120.0  # for which a challenge waits to be accepted
BALLOT_SECONDS = 20.0

Axis = Annotated[float, Meta(ge=-2, le=2)]
Serial = Annotated[int, Meta(ge=0, le=2**53)]
Pixels = Annotated[float, Meta(ge=-1e5, le=1e5)]
Label = Annotated[str, Meta(max_length=100)]
Note = Annotated[str, Meta(max_length=MAX_NOTE)]
Code = Annotated[str, Meta(max_length=MAX_CODE)]
Colour = Annotated[int, Meta(ge=0, lt=COLOURS)]
Pace = Literal["stop", "watch", "fast"]  # of a training ground

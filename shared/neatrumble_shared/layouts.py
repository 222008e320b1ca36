"""Layouts: how a brain's work is divided among networks. They are data, never code paths."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rules import SIGHT
from neatrumble_shared.sensors import SENSORS, THREAT_SENSORS, nearest

Control = Literal["move", "shoot", "mine"]
Decoder = Literal["stick", "directions", "states"]
Frame = Literal["target", "ship", "world"]
Selection = Literal["iterative", "greedy"]

MAX_MODULES = 3
MAX_INPUTS = 160
MAX_STATES = 32
DIRECTIONS = ("0", "45", "90", "135", "180", "225", "270", "315", "none")

Word = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_-]{0,31}\Z")]
Axis = Annotated[float, Meta(ge=-1, le=1)]


class State(Struct, frozen=True, forbid_unknown_fields=True):
    """One state of a machine, with the fixed stick settings that it holds."""

    name: Word
    move: tuple[Axis, Axis] = (0.0, 0.0)
    fire: tuple[Axis, Axis] = (0.0, 0.0)
    mine: bool = False


class Module(Struct, frozen=True, forbid_unknown_fields=True):
    """One network's job: the sensors that it reads and the controls that it sets.

    The decoder turns outputs into controls. `stick` takes two outputs as a stick's axes.
    `directions` takes the highest of nine. `states` has one output for each state, and starts in
    the first; the highest above 0.6 becomes the state, whose settings are added to `stick`
    outputs. The mine button is always one output, pressed above 0.5. With `safety`, a module that
    shoots has one more, `hold`, which above 0.5 lets go of the fire stick.
    """

    name: Word
    controls: tuple[Control, ...]
    sensors: tuple[str, ...]
    decoder: Decoder = "stick"
    frame: Frame = "target"
    radius: Annotated[float, Meta(ge=50, le=1000)] = SIGHT
    states: tuple[State, ...] = ()
    safety: bool = False

    def __post_init__(self) -> None:
        if not self.controls:
            raise UserError(f"module {self.name} sets no control")
        if not 1 <= len(self.sensors) <= MAX_INPUTS:
            raise UserError(f"module {self.name} needs 1 to {MAX_INPUTS} sensors")
        if (self.decoder == "states") != bool(self.states) or len(self.states) > MAX_STATES:
            raise UserError(f"the states decoder, and no other, takes 1 to {MAX_STATES} states")
        for sensor in self.sensors:
            if sensor not in SENSORS:
                raise unknown("sensor", sensor, SENSORS)
        if len(set(self.inputs)) < len(self.inputs):
            raise UserError(f"module {self.name} names a sensor or a state twice")

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.sensors + tuple(f"state.{state.name}" for state in self.states)

    @property
    def outputs(self) -> tuple[str, ...]:
        """States first, then move, shoot and mine, whatever the order of `controls`."""
        names = [f"next.{state.name}" for state in self.states]
        axes = DIRECTIONS if self.decoder == "directions" else ("x", "y")
        for stick in ("move", "shoot"):
            if stick in self.controls:
                names += [f"{stick}.{axis}" for axis in axes]
        if "mine" in self.controls:
            names.append("mine")
        if self.safety and "shoot" in self.controls:
            names.append("hold")
        return tuple(names)


class Layout(Struct, frozen=True, forbid_unknown_fields=True):
    modules: tuple[Module, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self.modules) <= MAX_MODULES:
            raise UserError(f"a layout has 1 to {MAX_MODULES} modules")
        if len({module.name for module in self.modules}) < len(self.modules):
            raise UserError("two modules have the same name")
        controls = [control for module in self.modules for control in module.controls]
        for control in controls:
            if controls.count(control) > 1:
                raise UserError(f"{control} is set by more than one module")


PAPER_SENSORS = (
    nearest("ship", 3, "polar")
    + nearest("asteroid", 3, "polar")
    + nearest("shot", 2, "polar")
    + nearest("powerup", 1, "polar")
)
BASIC_SENSORS = (
    *("ship1.seen", "ship1.near", "ship1.vx", "ship1.vy", "ship1.shield"),
    *("ship2.px", "ship2.py", "ship2.dx", "ship2.dy"),
    *("asteroid1.px", "asteroid1.py", "asteroid2.px", "asteroid2.py"),
    *("shot1.near", "shot1.px", "shot1.py", "shot1.vx", "shot1.vy"),
    *("mine1.px", "mine1.py", "wall1.px", "wall1.py", "wall2.px", "wall2.py"),
    *("powerup.dx", "powerup.dy", "beacon.dx", "beacon.dy"),
    *("self.vx", "self.vy", "self.hx", "self.hy", "self.shield", "self.rhythm"),
)
RICH_SENSORS = (
    *BASIC_SENSORS,
    *("enemy.dx", "enemy.dy", "enemy.distance", "ship2.near", "ship2.vx", "ship2.vy"),
    *("asteroid1.near", "powerup.near", "self.hull", "self.rocket", "self.armed"),
    *("ship1.hx", "ship1.hy"),
    *THREAT_SENSORS,
)


def _paper_module(name: str, *controls: Control) -> Module:
    return Module(name, controls, PAPER_SENSORS, decoder="directions", frame="ship")


LAYOUTS = {
    "single": Layout((Module("pilot", ("move", "shoot", "mine"), RICH_SENSORS),)),
    "modular": Layout(
        (Module("move", ("move", "mine"), RICH_SENSORS), Module("shoot", ("shoot",), RICH_SENSORS))
    ),
    "paper-single": Layout((_paper_module("pilot", "move", "shoot"),)),
    "paper-modular": Layout((_paper_module("move", "move"), _paper_module("shoot", "shoot"))),
}

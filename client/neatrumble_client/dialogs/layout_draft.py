"""A layout while it is being designed, when it need not yet be valid."""

from dataclasses import dataclass, field

from neatrumble_shared.errors import UserError
from neatrumble_shared.layouts import MAX_MODULES, Control, Decoder, Frame, Layout, Module
from neatrumble_shared.sensors import KINDS, SENSORS, THREAT_SENSORS, Encoding, nearest, slot_name

CONTROLS: tuple[Control, ...] = ("move", "shoot", "mine")


@dataclass
class ModuleDraft:
    """One module."""

    decoder: Decoder
    frame: Frame
    radius: float
    sensors: set[str] = field(default_factory=set)
    encoding: Encoding = "rich"

    def count(self, kind: str) -> int:
        """The rank of the furthest object of a kind that any sensor looks at."""
        slots = {sensor.partition(".")[0] for sensor in self.sensors}
        return max((r + 1 for r in range(KINDS[kind]) if slot_name(kind, r) in slots), default=0)

    def set_count(self, kind: str, count: int) -> None:
        """Sense more objects in the present encoding, or fewer. The others stay as they are."""
        added = set(nearest(kind, count, self.encoding))
        added -= set(nearest(kind, self.count(kind), self.encoding))
        dropped = {slot_name(kind, rank) for rank in range(count, KINDS[kind])}
        self.sensors = {s for s in self.sensors | added if s.partition(".")[0] not in dropped}

    @property
    def senses_threats(self) -> bool:
        return not self.sensors.isdisjoint(THREAT_SENSORS)

    def sense_threats(self, wanted: bool) -> None:
        self.sensors = self.sensors - {*THREAT_SENSORS} | {*THREAT_SENSORS * wanted}

    def encode(self, encoding: Encoding) -> None:
        self.encoding = encoding
        for kind in KINDS:
            count = self.count(kind)
            self.set_count(kind, 0)
            self.set_count(kind, count)


class LayoutDraft:
    def __init__(self, layout: Layout) -> None:
        modules = layout.modules
        # Which draft sets each control; None for nobody.
        self.duties: dict[Control, int | None] = dict.fromkeys(CONTROLS)
        for index, module in enumerate(modules):
            self.duties |= dict.fromkeys(module.controls, index)
        self.drafts = [
            ModuleDraft(module.decoder, module.frame, module.radius, set(module.sensors))
            for module in (*modules, *[modules[-1]] * MAX_MODULES)[:MAX_MODULES]
        ]
        for draft in self.drafts:
            draft.encoding = "polar" if "ship1.angle" in draft.sensors else "rich"

    def jobs(self) -> dict[int, tuple[Control, ...]]:
        """The controls of each draft that has any."""
        jobs = {
            index: tuple(control for control in CONTROLS if self.duties[control] == index)
            for index in range(MAX_MODULES)
        }
        return {index: controls for index, controls in jobs.items() if controls}

    def layout(self) -> Layout:
        """Raise UserError if this is no bot yet. Modules are named as in the built-in layouts,
        so that they can be mixed with those."""
        if not self.jobs():
            raise UserError("give at least one job to a network")
        modules = []
        for index, controls in self.jobs().items():
            draft = self.drafts[index]
            name = "pilot" if controls[:2] == ("move", "shoot") else controls[0]
            sensors = tuple(sensor for sensor in SENSORS if sensor in draft.sensors)
            modules.append(
                Module(name, controls, sensors, draft.decoder, draft.frame, draft.radius)
            )
        return Layout(tuple(modules))

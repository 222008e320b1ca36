"""A squad: a few bots that belong to one person, with sliders that only its trainers see."""

from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.host.records import BotMetadata, Owner, SquadRecord
from neatrumble_shared.errors import UserError

if TYPE_CHECKING:
    from neatrumble_server.host.game.game import LiveBot

_UNDOABLE = 100


class SliderMove(NamedTuple):
    text: str
    rewards: dict[str, float]  # these two as they were before it
    movers: dict[str, str]


class BotSwap(NamedTuple):
    text: str
    seat: int
    bot: Bot  # the one that left
    meta: BotMetadata


@dataclass(eq=False)
class Squad:
    record: SquadRecord
    bots: list["LiveBot"] = field(default_factory=list)
    steps: deque[SliderMove | BotSwap] = field(default_factory=lambda: deque(maxlen=_UNDOABLE))

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def owner(self) -> Owner:
        return self.record.owner

    @property
    def rewards(self) -> dict[str, float]:
        return self.record.rewards

    @property
    def seats(self) -> list[int]:
        return [live.seat for live in self.bots]

    def trains(self, person: str | None) -> bool:
        """Whether somebody may see and move its sliders. Being an admin does not count."""
        return any(trainer.id == person for trainer in (self.owner, *self.record.trainers))

    def require_trainer(self, person: str) -> None:
        if not self.trains(person):
            raise UserError(
                f"the squad {self.name} is {self.owner.name}'s; ask them to invite you to train it"
            )

    def require_owner(self, person: str) -> None:
        if person != self.owner.id:
            raise UserError(f"the squad {self.name} is {self.owner.name}'s; only they can do that")

    @property
    def undoes_swap(self) -> bool:
        return bool(self.steps) and isinstance(self.steps[-1], BotSwap)

    def forget_swaps(self) -> None:
        """Each holds a whole bot, so only the last can be undone."""
        for step in [step for step in self.steps if isinstance(step, BotSwap)]:
            self.steps.remove(step)

    def written_record(self) -> SquadRecord:
        names, former = [live.name for live in self.bots], self.record.former_names
        former = {name: former[name] for name in names if name in former}
        return replace(self.record, bots=names, former_names=former)

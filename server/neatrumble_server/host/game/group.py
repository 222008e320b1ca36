"""A group: bots that have their sliders, beacon, undo and autosaves in common.

The shared bots are the group without an owner. A squad is one with.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.brain import Brain
from neatrumble_server.bots.description import species_of
from neatrumble_server.bots.match import Match
from neatrumble_server.host.game.history import History
from neatrumble_server.host.game.undo import Replacement, Step, UndoStack
from neatrumble_server.host.records import Author, BotMetadata, GroupRecord, Owner, StoredGroup
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.results import Species

# To see and move its sliders; to change which bots it has; to take bots out, without seeing more.
Right = Literal["train", "own", "remove"]


@dataclass(eq=False)
class LiveBot:
    """A bot's ship. It keeps its name, score and curves when another bot is put into it."""

    bot: Bot
    meta: BotMetadata
    seat: int
    group: "Group"
    history: History = field(default_factory=History)
    species: dict[int, Species] = field(default_factory=dict)  # as they were last counted
    steered: bool = False  # its sliders or advice have changed since its last lesson began
    at_ground: bool = False  # it skips practice, so that a blank bot is still blank at Go

    @property
    def name(self) -> str:
        return self.bot.name

    @property
    def squad(self) -> "Group | None":
        return self.group if self.group.owner else None

    def sign(self) -> None:
        """Have the bot remember who moved its sliders, wherever it is saved or loaded."""
        record, bot = self.group.record, self.bot
        shared = {t: who for t, who in record.movers.items() if record.rewards[t] == bot.rewards[t]}
        if not (movers := shared | self.meta.movers).items() <= bot.teachers.items():
            bot.teachers = {**bot.teachers, **movers}

    def count_species(self) -> None:
        self.species = species_of(self.bot)

    def flying(self, match: Match) -> str:
        """The name of the species at the controls, if it is known."""
        scored = self.bot.populations[0]
        slot = scored.slot_of(match.runners[self.seat].members[0])
        species = None if slot is None else self.species.get(int(scored.population.species[slot]))
        return species.name if species else ""


@dataclass(eq=False)
class Group:
    record: GroupRecord
    bots: list[LiveBot] = field(default_factory=list)  # in hero mode, the hero first
    steps: UndoStack = field(default_factory=UndoStack)
    leaving: Sequence[LiveBot] = ()  # while they are saved, so that a change now would be lost
    revision: int = 0  # raise it when the bots must be autosaved now, and not when next due
    changed_by: Step | None = None
    before: Mapping[str, Brain] = field(default_factory=dict)  # its champions until then, by name

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def owner(self) -> Owner | None:
        return self.record.owner

    @property
    def rewards(self) -> Mapping[str, float]:
        return self.record.rewards

    @property
    def seats(self) -> list[int]:
        return [live.seat for live in self.bots]

    @property
    def species(self) -> list[Species]:
        return [species for live in self.bots for species in live.species.values()]

    def champions(self) -> dict[str, Brain]:
        return {live.name: live.bot.champion for live in self.bots}

    def push(self, step: Step, before: Mapping[str, Brain] | None = None) -> None:
        """Call it before the step is taken, or give the champions of that time."""
        self.steps.append(step)
        self.changed_by, self.before = step, self.champions() if before is None else before

    def touched_by(self, step: Step) -> list[LiveBot]:
        if isinstance(step, Replacement):
            return [live for live in self.bots if live.name in step.came]
        return [live for live in self.bots if step.target in (None, live.name)]

    def is_owned_by(self, person: str | None) -> bool:
        return self.owner is not None and self.owner.id == person

    def trains(self, person: str | None) -> bool:
        """Being an admin does not count."""
        people = (self.owner, *self.record.trainers)
        return any(one is None or one.id == person for one in people)

    def require(self, right: Right, person: Author, *bots: LiveBot) -> None:
        """`bots` are those that are to be changed."""
        if right == "train" and self.leaving and (self.owner or set(bots) & set(self.leaving)):
            raise UserError("those bots are being replaced; try again in a moment")
        if self.owner is None or self.owner.id == person.id:
            return
        whose = f"the squad {self.name} is {self.owner.name}'s"
        if right == "train":
            if not self.trains(person.id):
                raise UserError(f"{whose}; ask them to invite you to train it")
        elif not (right == "remove" and person.admin):
            raise UserError(f"{whose}; only they can do that")

    def stored(self) -> StoredGroup:
        """With copies of its records, whose dictionaries and lists are replaced, never edited."""
        return StoredGroup.of(self.record, [(live.bot, replace(live.meta)) for live in self.bots])

"""What can be taken back in one group: moves of sliders, advice, and replacements of bots."""

from collections import deque
from dataclasses import dataclass

from neatrumble_server.bots.advice import Advice
from neatrumble_server.host.records import BotMetadata
from neatrumble_shared.advice import Rule

_UNDOABLE = 100

Before = dict[str, tuple[float, str | None]]  # by term: the value and who had set it


@dataclass(eq=False)
class Move:
    person: str  # an id
    name: str
    target: str | None  # a bot, or None for the group's own sliders
    changes: dict[str, float]
    label: str | None  # a preset's name
    group: Before
    bots: dict[str, Before]
    time: float
    mover: str  # their name, or such as "Ann's praise"

    @property
    def what(self) -> str:
        moved = ", ".join(f"{term} to {value:+.2f}" for term, value in self.changes.items())
        return f"the sliders to {self.label}" if self.label else moved

    @property
    def text(self) -> str:
        return f"{self.what} for {self.target}" if self.target else self.what

    @property
    def deed(self) -> str:
        if self.mover == self.name:
            return f"{self.name}'s setting of {self.text}"
        return f"{self.mover}, which set {self.text}"


@dataclass(eq=False)
class Advising:
    name: str
    target: str | None
    rule: Rule
    pinned: bool | None  # None if it was withdrawn
    bots: dict[str, Advice | None]  # what each had in that rule's place

    @property
    def deed(self) -> str:
        what = "withdrawal of" if self.pinned is None else "advice"
        return f'{self.name}\'s {what} "{self.rule}"' + (
            f" for {self.target}" if self.target else ""
        )


@dataclass(eq=False)
class Replacement:
    deed: str  # such as "Ann's load of club@2"
    autosave: str  # which holds the bots that left
    left: dict[str, tuple[str, BotMetadata]]  # by name: its name in there, and its metadata
    came: list[str]
    movers: dict[str, str] | None  # of the group's sliders, if it set those


Step = Move | Advising | Replacement


class UndoStack(deque[Step]):
    """Steps know bots by name, so that they keep none in memory."""

    def __init__(self) -> None:
        super().__init__(maxlen=_UNDOABLE)

    @property
    def last(self) -> str | None:
        return self[-1].deed if self else None

    def forget_moves(self, bot: str | None = None) -> None:
        """Of a bot that has been replaced, or all, once a load has set every slider anew."""
        for move in [step for step in self if not isinstance(step, Replacement)]:
            if bot in (None, move.target):
                self.remove(move)
            elif bot:
                move.bots.pop(bot, None)

    def rename(self, bot: str, name: str | None) -> None:
        """With None the bot has left, and a later namesake is not to be taken for it."""
        if name is None:
            self.forget_moves(bot)
        for step in self:
            if not isinstance(step, Replacement):
                if name and bot in step.bots:
                    step.bots[name] = step.bots.pop(bot)  # type: ignore[assignment]
                    step.target = step.target and name
            elif bot in step.came:
                step.came.remove(bot)
                if name:
                    step.came.append(name)
                if name and bot in step.left:
                    step.left[name] = step.left.pop(bot)

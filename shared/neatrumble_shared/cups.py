"""The cup: its limits, what a step of training may choose, and the built-in rivals."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from neatrumble_shared.rewards import DEFAULT_REWARDS
from neatrumble_shared.wire.limits import Label

BLANK, OWN, TEACHERS_COURSE = "blank", "self", "teacher"
USUAL_BUDGET, MAX_BUDGET, LEAST_STEP = 8.0, 256.0, 0.25  # arena-hours
# What it costs to begin from a state machine or by showing, as a share of the budget.
HEAD_START_SHARE = 0.125
MAX_ENTRANTS, MAX_STEPS, MAX_OPPONENTS = 32, 32, 5

Hours = Annotated[float, Meta(ge=LEAST_STEP, le=1e6)]
Rules = Annotated[tuple[Label, ...], Meta(max_length=16)]


class Plan(Struct, frozen=True, forbid_unknown_fields=True):
    """One step. Sliders and advice stay as they were, but for what it changes."""

    arena_hours: Hours
    # They share the other side's five ships. Each is a scripted pilot, a level, a rival's name,
    # `OWN`, or "step 2" for that of one's own.
    against: Annotated[tuple[Label, ...], Meta(max_length=MAX_OPPONENTS)] = ()
    course: Label | None = None  # in place of a fight: a course's name, or `TEACHERS_COURSE`
    rewards: Annotated[dict[Label, float], Meta(max_length=64)] = {}
    advice: Rules = ()
    withdrawn: Rules = ()

    def __str__(self) -> str:
        against = " + ".join(self.against)
        where = f"on the course {self.course}" if self.course else f"against {against}"
        sliders = (
            f"{term} {'as usual' if value == DEFAULT_REWARDS.get(term) else format(value, '+.2f')}"
            for term, value in self.rewards.items()
        )
        advice = (*(f'"{r}"' for r in self.advice), *(f'no more "{r}"' for r in self.withdrawn))
        return ", ".join((f"{self.arena_hours:g} h {where}", *sliders, *advice))


class Rival(NamedTuple):
    """It is trained in the cup itself, from blank, on the usual budget."""

    name: str
    plans: tuple[Plan, ...]
    seed: int


def steps(*plans: tuple[float, str]) -> tuple[Plan, ...]:
    return tuple(Plan(hours, tuple(against.split())) for hours, against in plans)


# From easy to hard. `python -m benchmarks.cup rivals` measures them.
RIVALS = (
    Rival("Hasty", steps((8, "ace")), 4),
    Rival("Reckless", steps((8, "turret")), 6),
    Rival("Brawler", steps((8, "hunter")), 5),
    Rival("Scholar", steps((2, "turret hunter"), *[(1, "turret hunter ace veteran self")] * 6), 4),
    Rival("Master", steps((2, "turret hunter"), *[(1, "self")] * 6), 5),
)
# By the least share of the rounds won against a rival.
MEDALS = {"gold": 0.85, "silver": 0.7, "bronze": 0.5}

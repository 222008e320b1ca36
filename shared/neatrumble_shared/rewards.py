"""The catalogue of reward terms: what each slider pays for, and how much."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

from neatrumble_shared.errors import UserError, unknown


class Term(NamedTuple):
    name: str
    label: str
    meaning: str
    unit: str  # of the measured behaviour
    scale: float  # points for one unit of the tally with the slider at +1
    default: float
    controls: tuple[str, ...] = ("move",)  # with credit of their own, these modules are paid for it
    column: str | None = None  # of the tally, if that has another name


_SHOOT = ("shoot",)


# Scales are such that a slider pulled right over outweighs all the defaults together.
TERMS = (
    Term("damage", "Hit enemies", "Each shot or blast that hurts an enemy", "/s", 20, 0.1, _SHOOT),
    Term("kill", "Kill", "Each enemy destroyed", "/s", 100, 0.1, _SHOOT),
    Term("shield_hit", "Get hit", "Each enemy hit taken on the shield", "/s", 20, -0.05),
    Term("shield_down", "Lose shield", "Each time the shield fails", "/s", 100, -0.01),
    Term("asteroid", "Hit asteroids", "Each collision with an asteroid", "/s", 200, -0.01),
    Term(
        "suicide",
        "Self-destruct",
        "Each death by asteroid or own blast",
        "/s",
        400,
        -0.01,
        ("move", "mine"),
    ),
    Term(
        "accuracy", "Accuracy", "The share of shots that land", "share", 400, 0.0, _SHOOT, "landed"
    ),
    Term("death", "Die", "Each death, whatever the cause", "/s", 200, -0.05),
    Term("powerup", "Power-ups", "Each power-up collected", "/s", 400, 0.01),
    Term("mine", "Lay mines", "Each mine laid", "/s", 40, 0.0, ("mine",)),
    Term("approach", "Get close", "Each second spent near an enemy", "share", 150, 0.0),
    Term("speed", "Move fast", "Each second at speed", "share", 20, 0.0),
    Term("fire", "Shoot", "Each volley fired", "/s", 2, 0.0, _SHOOT),
    Term("beacon", "Go to beacon", "Each second spent near the beacon", "share", 20, 0.0),
    Term("hill", "Hold the hill", "Each second on the hill, in that mode", "share", 20, 0.2),
    Term("together", "Stay together", "Each second spent near a team-mate", "share", 20, 0.0),
    Term("guard", "Guard owner", "Each second spent near its owner", "share", 20, 0.0),
)
TERM_NAMES = tuple(term.name for term in TERMS)
DEFAULT_REWARDS = {term.name: term.default for term in TERMS}

_PAPER_POINTS = {
    "damage": 2,
    "kill": 2,
    "shield_hit": -0.25,
    "shield_down": -0.5,
    "asteroid": -1,
    "suicide": -1,
    "accuracy": 5,
}
PAPER_REWARDS = {term.name: _PAPER_POINTS.get(term.name, 0) / term.scale for term in TERMS}

# Whole settings of the sliders that the window offers as buttons. Their dials act at once, and
# their payments with practice.
_DEPARTURES: dict[str, dict[str, float]] = {
    "default": {},
    "aggressive": {"approach": 0.4, "fire": 0.5, "damage": 0.4, "kill": 0.4, "death": 0.0},
    "sniper": {"accuracy": 1.0, "damage": 0.0, "kill": 0.3},
    "evasive": {"speed": 0.4, "shield_hit": -1.0, "death": -0.3, "damage": 0.0, "kill": 0.0},
    "pacifist": {"fire": -1.0, "mine": -1.0, "damage": -0.5, "kill": -0.5},
}
TEMPERAMENTS = {name: DEFAULT_REWARDS | sliders for name, sliders in _DEPARTURES.items()}
# From `python -m benchmarks.coaching presets`.
_WINS_IN_TEN = {"aggressive": 0, "sniper": 0, "evasive": 1, "pacifist": 0}
TEMPERAMENT_COSTS = {
    name: f"Expect it to win {wins} in 10 rounds against bots that are left alone"
    for name, wins in _WINS_IN_TEN.items()
}


def check_rewards(rewards: Mapping[str, float]) -> dict[str, float]:
    """Return the sliders under their catalogue names, or raise UserError."""
    checked: dict[str, float] = {}
    for typed, value in rewards.items():
        name = typed.strip().lower()
        if name not in TERM_NAMES:
            raise unknown("reward term", typed, TERM_NAMES)
        if name in checked:
            raise UserError(f"the reward term {name} is given twice")
        if not (isinstance(value, Real) and -1 <= value <= 1):
            raise UserError(f"{name} must be between -1 and 1, not {value!r}")
        checked[name] = float(value)
    return checked


def parse_rewards(assignments: Iterable[str]) -> dict[str, float]:
    """Read `TERM=VALUE` words from a command line. The last value of a term wins."""
    rewards: dict[str, float] = {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        try:
            value = float(text)
        except ValueError:
            raise UserError(f"expected TERM=VALUE, such as speed=-0.5: {assignment!r}") from None
        rewards |= check_rewards({name: value})
    return rewards

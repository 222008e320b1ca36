"""The columns of a tally: an episode's raw, unweighted counts."""

from typing import Literal, NamedTuple


class Column(NamedTuple):
    name: str
    # The time over which it is a rate. A habit goes by the time alive, or dying would pass for it.
    per: Literal["seconds", "alive", "beaconed"] = "seconds"
    signed: bool = False


CATALOGUE: list[Column] = []


def _declare(column: Column) -> int:
    CATALOGUE.append(column)
    return len(CATALOGUE) - 1


SECONDS = _declare(Column("seconds"))
ALIVE = _declare(Column("alive"))  # seconds
COMPANY = _declare(Column("company"))  # seconds in which the nearest enemy in sight was a person
BEACONED = _declare(Column("beaconed"))  # seconds alive while there was a beacon
SHOTS = _declare(Column("shots"))  # bolts and rockets fired
LANDED = _declare(Column("landed"))  # of those, the ones that hurt an enemy
DAMAGE = _declare(Column("damage"))
KILL = _declare(Column("kill"))
SHIELD_HIT = _declare(Column("shield_hit"))
SHIELD_DOWN = _declare(Column("shield_down"))
ASTEROID = _declare(Column("asteroid"))
SUICIDE = _declare(Column("suicide"))
DEATH = _declare(Column("death"))
POWERUP = _declare(Column("powerup"))
MINES_LAID = _declare(Column("mine"))
APPROACH = _declare(Column("approach", "alive"))  # nearness of the nearest enemy × seconds
SPEED = _declare(Column("speed", "alive"))  # share of top speed × seconds
FIRE = _declare(Column("fire", "alive"))  # volleys
BEACON = _declare(Column("beacon", "beaconed"))  # nearness of the beacon × seconds
# Seconds × (+1 if over half landed, else −1), entered when the episode closes.
ACCURATE = _declare(Column("accurate", signed=True))
PRAISE = _declare(Column("praise", signed=True))
# Seconds with no enemy in sight, and those of them spent firing. Not while a dial asks for it.
ALONE = _declare(Column("alone", "alive"))
BLIND_FIRE = _declare(Column("blind_fire", "alive"))
# Where ships have sides, as in a duel: hits from the other, losses to it or by own fault, and kills
# of the own side.
RIVAL_HIT = _declare(Column("rival_hit"))
LOST = _declare(Column("lost"))
OWN_KILL = _declare(Column("own_kill"))
# Seconds × the share of its range by which each dial's amount missed, entered in practice.
MISSED = _declare(Column("missed", "alive"))
STUCK = _declare(Column("stuck", "alive"))  # seconds against a wall or an edge, hardly moving
HILL = _declare(Column("hill"))  # seconds on it
TOGETHER = _declare(Column("together", "alive"))  # closeness to the nearest team-mate × seconds
GUARD = _declare(Column("guard", "alive"))  # closeness to the owner × seconds
# Of a flight on a course: see `COURSE_TERMS`.
SUCCESS = _declare(Column("success"))
PROGRESS = _declare(Column("progress", signed=True))
HASTE = _declare(Column("haste"))
WALL = _declare(Column("wall"))
# Seconds of the episodes after which it failed a course that its bot keeps.
FORGOT = _declare(Column("forgot"))

COLUMNS = tuple(column.name for column in CATALOGUE)

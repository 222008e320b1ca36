"""The arena's numbers, in pixels, seconds and hit points."""

import math
from typing import NamedTuple

# Raise this whenever physics or sensors change: ratings start afresh, and the replay test says so.
RULES_VERSION = 2

TICK_RATE = 60
DT = 1 / TICK_RATE
TICKS_PER_DECISION = 4
DECISION_SECONDS = TICKS_PER_DECISION * DT
SHIP_SECONDS_PER_ARENA_HOUR = 36_000

MAX_SHIPS = 64
BASE_SHIPS = 16
BASE_WORLD_SIZE = 2352.0
BASE_ASTEROIDS = 15
WINNING_SCORE = 20

SHIELDED_RADIUS = 24.0
BARE_RADIUS = 20.0
SHIP_MASS = 32.0
THRUST = 320.0
TOP_SPEED = 320.0
SHIP_DRAG = 0.9
TURN_RATE = 6.0
# No body is ever knocked faster than this, so two bodies cannot cross within a tick.
SPEED_LIMIT = 960.0
SHIELD = 100.0
SHIELD_RECHARGE = 50.0
SHIELD_RECHARGE_DELAY = 2.5
HULL = 25.0
RESPAWN_DELAY = 5.0
PROTECTION = 4.0
FIRE_THRESHOLD = 0.5
SIGHT = 500.0

ASTEROID_RADII = (32.0, 60.0, 96.0)
ASTEROID_SPEEDS = (32.0, 96.0)
ASTEROID_DRAG = 0.15
# Shots push asteroids outward. A weak spring to where each began keeps the field scattered.
ASTEROID_SPRING = 0.05
ASTEROID_DAMAGE = 0.007

POWERUP_RADIUS = 20.0
FIRST_POWERUP = 5.0
NEXT_POWERUP = 10.0


class Weapon(NamedTuple):
    delay: float
    speed: float
    radius: float
    mass: float
    damage: float
    blast: float
    lifetime: float


LASER, DOUBLE, TRIPLE, ROCKET, MINE = range(5)
WEAPON_NAMES = ("laser", "double", "triple", "rocket", "mine")
WEAPONS = (
    Weapon(delay=0.15, speed=640.0, radius=4.0, mass=0.5, damage=20.0, blast=0.0, lifetime=5.0),
    Weapon(delay=0.15, speed=640.0, radius=4.0, mass=0.5, damage=20.0, blast=0.0, lifetime=5.0),
    Weapon(delay=0.3, speed=640.0, radius=4.0, mass=0.5, damage=20.0, blast=0.0, lifetime=5.0),
    Weapon(delay=0.5, speed=650.0, radius=14.0, mass=10.0, damage=150.0, blast=128.0, lifetime=4.0),
    Weapon(delay=2.0, speed=64.0, radius=10.0, mass=5.0, damage=200.0, blast=80.0, lifetime=15.0),
)
DOUBLE_OFFSET = 8.0
TRIPLE_SPREAD = math.radians(2.5)
MINE_OFFSET = 42.0
MINE_DRAG = 0.9

# Together they are the panel against which strength is measured, so none may ever change.
SCRIPTED_PILOTS = ("turret", "hunter", "ace", "miner", "orbiter", "veteran")


def world_size(seats: int) -> float:
    """The side of the square world, which keeps the same room for each ship beyond sixteen."""
    return float(round(BASE_WORLD_SIZE * math.sqrt(max(seats, BASE_SHIPS) / BASE_SHIPS)))

"""What every pilot produces, whether person, script or network."""

from typing import NamedTuple


class Controls(NamedTuple):
    """Two sticks in world coordinates (x right, y down) and the mine button."""

    move_x: float = 0.0
    move_y: float = 0.0
    fire_x: float = 0.0
    fire_y: float = 0.0
    mine: bool = False


NEUTRAL = Controls()

"""One bot's curves of strength and species, in a fixed amount of memory."""

from collections import deque
from collections.abc import Iterable

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.description import shares_of
from neatrumble_shared.wire.messages import Point
from neatrumble_shared.wire.results import Species

_POINTS = 240
_MARKS = 40


class History:
    def __init__(self) -> None:
        self.points: list[Point] = []
        self.marks: deque[tuple[float, str]] = deque(maxlen=_MARKS)
        self.version = 0

    def sample(self, bot: Bot, species: Iterable[Species], seconds: float) -> None:
        """When it is full the older half is thinned, so the past stays, ever more coarsely."""
        rating = bot.strength.rating if bot.strength else None
        self.points.append(Point(seconds, rating, shares_of(species)))
        if len(self.points) > _POINTS:
            del self.points[1 : _POINTS // 2 : 2]
        self.version += 1

    def mark(self, seconds: float, text: str) -> None:
        self.marks.append((seconds, text))
        self.version += 1

"""One bot's curves of fitness and strength, in a fixed amount of memory."""

from collections import deque

import numpy as np

from neatrumble_server.bots.bot import Bot
from neatrumble_shared.wire.messages import Point

_POINTS = 240
_MARKS = 40


class History:
    def __init__(self) -> None:
        self.points: list[Point] = []
        self.marks: deque[tuple[float, str]] = deque(maxlen=_MARKS)
        self.version = 0

    def sample(self, bot: Bot, seconds: float) -> None:
        """When it is full the older half is thinned, so the past stays, ever more coarsely."""
        fitness = np.concatenate([scored.fitness() for scored in bot.populations])
        judged = fitness[~np.isnan(fitness)]
        best, mean = (float(judged.max()), float(judged.mean())) if len(judged) else (None, None)
        rating = bot.strength.rating if bot.strength else None
        self.points.append(Point(seconds, best, mean, rating))
        if len(self.points) > _POINTS:
            del self.points[1 : _POINTS // 2 : 2]
        self.version += 1

    def mark(self, seconds: float, text: str) -> None:
        self.marks.append((seconds, text))
        self.version += 1

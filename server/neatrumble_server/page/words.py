"""Times and results in words. Times are relative, since a server cannot know a phone's zone."""

import math
from datetime import UTC, datetime

from neatrumble_server.library.thinning import DAY, HOUR, MINUTE

# (up to, length, name, short name)
_UNITS = (
    (HOUR - MINUTE / 2, MINUTE, "minute", "min"),
    (1.5 * DAY, HOUR, "hour", "h"),
    (60 * DAY, DAY, "day", "d"),
    (720 * DAY, 30 * DAY, "month", "mo"),
    (math.inf, 365 * DAY, "year", "yr"),
)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def ago(seconds: float, *, short: bool = False) -> str:
    if seconds < MINUTE:
        return "just now"
    _, length, name, abbreviation = next(unit for unit in _UNITS if seconds < unit[0])
    number = round(seconds / length)
    return f"{number} {abbreviation} ago" if short else f"{counted(number, name)} ago"


def date(time: float) -> str:
    moment = datetime.fromtimestamp(time, UTC)
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"


def odds(ratio: float) -> str:
    larger = max(ratio, 1 / ratio)
    text = f"{larger:.1f}" if larger < 9.95 else f"{larger:.0f}"
    return f"{text} to 1" if ratio >= 1 or text == "1.0" else f"1 to {text}"

"""A test fight: some bots against a rival, and against themselves before a change, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from neatrumble_server.bots.brain import Pilot
from neatrumble_server.training.bouts import Bout, fight
from neatrumble_server.training.environments import Environment
from neatrumble_shared.wire.results import Tested


class Team(NamedTuple):
    name: str
    pilots: Sequence[Pilot]


def compare(
    now: Team,
    before: Team | None,
    rival: Team,
    seed: int,
    environment: Environment,
    rounds: int = 40,
) -> Tested:
    """`before` is named by the change that came after it."""
    bout = fight(now.pilots, rival.pilots, rounds, seed, environment)
    text = f"{now.name} against {rival.name}: {_words(bout)}"
    if before is None:
        return Tested(f"{text}.", bout.in_ten, bout.verdict)
    earlier = fight(before.pilots, rival.pilots, rounds, seed, environment)
    if (change := bout.against(earlier)) and bout.in_ten != earlier.in_ten:
        text += f", {'up' if change > 0 else 'down'} from {earlier.in_ten}"
        text += "" if bout.verdict else " rounds in 10"
    own = fight(now.pilots, before.pilots, rounds, seed + 1, environment)
    text += f". Against itself before {before.name}: {_words(own)}."
    return Tested(text, bout.in_ten, bout.verdict, before.name, own.verdict)


def _words(bout: Bout) -> str:
    if bout.verdict == 0 or bout.in_ten == 5:
        return "too close to call"
    only = "only " if bout.verdict < 0 and bout.in_ten else ""
    return f"wins {only}{bout.in_ten} round{'s' * (bout.in_ten != 1)} in 10"

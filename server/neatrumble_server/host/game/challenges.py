"""Challenges from offer to result. Each is played apart from the game, for whoever watches."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.challenge import Challenge, Side
from neatrumble_server.host.game.evening import Evening, describe_result
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.settings import Settings
from neatrumble_shared.errors import UserError
from neatrumble_shared.maps import Map
from neatrumble_shared.scenarios import Scenario
from neatrumble_shared.wire.limits import OFFER_SECONDS

_Item = TypeVar("_Item")
_LEAST_STANDINGS_SECONDS = 0.2  # so that a round's last kill and its score get into a frame


class Offer(NamedTuple):
    challenger: Group
    rival: Group
    lapses: float


class Pairing(NamedTuple):
    challenger: Side
    rival: Side
    in_round_robin: bool = False
    final_on: Map | None = None  # a cup's, which everybody is shown


@dataclass
class Challenges:
    _game: Game
    _lobby: Lobby
    _announcer: Announcer
    _settings: Settings
    _clock: Clock
    evening: Evening

    def __post_init__(self) -> None:
        self.offers: list[Offer] = []
        self.waiting: deque[Pairing] = deque()
        self.playing: Challenge | None = None
        self.serial = 0  # rises with each round that is begun
        self.changed = False  # the ticker tells everybody

    def require_free(self, squad: Group) -> None:
        """One at a time for each owner, so that nobody can fill the evening."""
        begun = [Pairing(*self.playing.sides)] if self.playing else []
        for challenger, rival, *_ in (*begun, *self.waiting):
            if (owner := challenger.entrant.owner) and squad.is_owned_by(owner.id):
                names = f"{challenger.entrant.name} against {rival.entrant.name}"
                raise UserError(f"wait until {names} has been played")

    @property
    def audience(self) -> list[Participant]:
        return [user for user in self._lobby.people if user.away == "challenge"]

    def show(self, users: Iterable[Participant], *, on: bool = True) -> None:
        """Whoever is at a training ground stays there."""
        if on and not self.playing:
            raise UserError("no challenge is being played")
        for user in (user for user in users if user.away != "ground"):
            self._lobby.set_away(user, "challenge" if on else None)
        self.changed = True

    def offer(self, challenger: Group, rival: Group) -> None:
        """It takes the place of the challenger's last."""
        self.offers = [offer for offer in self.offers if offer.challenger is not challenger]
        self.offers.append(Offer(challenger, rival, self._clock.monotonic() + OFFER_SECONDS))
        self.changed = True

    def close(self, offer: Offer) -> None:
        self.offers.remove(offer)
        self.changed = True

    def line_up(self, challenger: Side, rival: Side) -> None:
        self.waiting.append(Pairing(challenger, rival))
        self.changed = True

    def show_final(self, first: Side, second: Side, map: Map) -> None:
        self.waiting.appendleft(Pairing(first, second, final_on=map))
        self.changed = True

    def round_robin(self) -> int:
        """Return how many challenges it has. Every squad plays them all as it is now."""
        if len(self._game.squads) < 2:
            raise UserError("a round robin needs two squads or more")
        if any(pairing.in_round_robin for pairing in self.waiting):
            raise UserError("a round robin is under way")
        pairs = list(_every_pair([Side.of(squad) for squad in self._game.squads]))
        self.waiting += (Pairing(*pair, in_round_robin=True) for pair in pairs)
        self.changed = True
        return len(pairs)

    def call_off(self) -> int:
        """Return how many there were. A result that is already in stays."""
        count = len(self.offers) + len(self.waiting) + bool(self.playing)
        self.offers.clear()
        self.waiting.clear()
        if self.playing:
            self._end()
        self.changed = True
        return count

    def step(self) -> None:
        if self.offers:
            self._drop_lapsed_offers()
        if self.playing:
            self._play(self.playing)
        if not self.playing and self.waiting:
            challenger, rival, _, final_on = self.waiting.popleft()
            scenario = self._scenario()._replace(map=final_on or self._game.map)
            self.playing = Challenge(challenger, rival, scenario, self._game.seed())
            self.serial, self.changed = self.serial + 1, True
            if final_on:
                self.show(self._lobby.people)

    def _play(self, challenge: Challenge) -> None:
        played, shown = len(challenge.record.rounds), challenge.round
        challenge.step(self._game.speed)
        if len(challenge.record.rounds) > played:
            self.changed = True
            if challenge.decided:
                self.evening.add(challenge.record)
                self._announcer.announce("", "result", f"saw {describe_result(challenge.record)}")
        elif challenge.round > shown:
            self.serial, self.changed = self.serial + 1, True
        elif challenge.over:
            self._end()

    def _end(self) -> None:
        """The audience of a round robin stays for its next challenge."""
        if not (self.waiting and self.waiting[0].in_round_robin):
            self.show(self.audience, on=False)
        self.playing, self.changed = None, True

    def _scenario(self) -> Scenario:
        rounds = self._settings.rounds
        return self._settings.challenges.scenario()._replace(
            countdown_seconds=rounds.countdown_seconds,
            standings_seconds=max(rounds.standings_seconds, _LEAST_STANDINGS_SECONDS),
        )

    def _drop_lapsed_offers(self) -> None:
        now, squads = self._clock.monotonic(), self._game.squads
        for offer in list(self.offers):
            if now > offer.lapses or offer.challenger not in squads or offer.rival not in squads:
                self.close(offer)


def _every_pair(items: Sequence[_Item]) -> Iterator[tuple[_Item, _Item]]:
    """By the circle method, in which all play once before any plays again."""
    circle: list[_Item | None] = [*items, *[None] * (len(items) % 2)]
    for _ in range(len(circle) - 1):
        for one, other in zip(circle[: len(circle) // 2], reversed(circle), strict=False):
            if one is not None and other is not None:
                yield one, other
        circle.insert(1, circle.pop())

"""Match me in the live game: whose skill is followed, and which bots are held back for them."""

from dataclasses import dataclass

from neatrumble_server.arena.state import Event
from neatrumble_server.bots.matching import REVIEW_TICKS, Skill, match_bot, note_kills
from neatrumble_server.compiled import Table
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lobby import Lobby


@dataclass
class Matcher:
    _game: Game
    _lobby: Lobby

    def step(self, beat: int, events: Table[Event]) -> None:
        """Bots take turns, so that every tick costs about the same."""
        match = self._game.match
        matched = {live.seat for live in self._game.bots if live.meta.matched}
        people = self._people() if matched else {}
        if people and len(events):
            note_kills(match, events, people, matched)
        for seat in match.runners:
            if (beat + seat) % REVIEW_TICKS == 0:
                match_bot(match, seat, people if seat in matched else {})

    def _people(self) -> dict[int, Skill]:
        flying = (user for user in self._lobby.participants if user.link)
        return {user.seat: user.skill for user in flying if user.seat is not None}

"""The state of the game, as the page is told it."""

from dataclasses import dataclass

from neatrumble_server.host.background.comparer import Comparer
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.challenges import Challenges
from neatrumble_server.host.game.cups import Competition
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.subjects import groups
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.views.challenges import board
from neatrumble_server.host.views.cups import cup_status
from neatrumble_server.host.views.reports import Reports
from neatrumble_server.host.views.rounds import round_status
from neatrumble_server.page.scene import Scene
from neatrumble_shared.scenarios import MODES


@dataclass
class Scenes:
    _game: Game
    _store: ServerStore
    _reports: Reports
    _challenges: Challenges
    _comparer: Comparer
    _competition: Competition
    _clock: Clock

    def scene(self, address: str, fingerprint: str | None, rows: slice) -> Scene:
        """It has only those `rows` of the evening's lists, which in full would hold up a tick."""
        game, roster, challenges = self._game, self._reports.roster(), self._challenges
        states = {
            "Paused": game.speed == 0,
            f"{game.speed} times real time": game.speed > 1,
            "Match me": roster.matched,
            "Locked": roster.locked,
            "Not saving": roster.trouble,
        }
        return Scene(
            server=self._store.name,
            now=self._clock.wall(),
            mode=MODES[game.mode].label,
            map=game.map.name,
            states=[state for state, holds in states.items() if holds],
            round=round_status(game.match, roster),
            address=address,
            fingerprint=fingerprint,
            people=roster.people,
            partners=list(game.partners),
            groups=groups(game),
            board=board(challenges, rows, rows),
            table_rows=len(challenges.evening.table()),
            results=len(challenges.evening.results),
            comparisons=self._comparer.comparisons(),
            cup=cup_status(self._competition),
        )

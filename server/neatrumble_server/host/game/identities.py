"""Knowing people again who come with a new token, and a proof of an earlier one.

All that the earlier id had passes to the new id. Nobody ever becomes an earlier id, since another
server may know its token.
"""

from functools import lru_cache, partial

from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.cups import Competition
from neatrumble_server.host.game.evening import Evening
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.saver import Saver
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_shared.wire.identity import person_id, proof_of
from neatrumble_shared.wire.messages import Hello

_PROOFS_KEPT = 20_000  # more than a server knows people


class Identities:
    def __init__(
        self,
        fingerprint: str,
        game: Game,
        lobby: Lobby,
        evening: Evening,
        competition: Competition,
        store: ServerStore,
        saver: Saver,
        announcer: Announcer,
    ) -> None:
        self._proof_of = lru_cache(_PROOFS_KEPT)(partial(proof_of, fingerprint=fingerprint))
        self._game, self._lobby, self._evening = game, lobby, evening
        self._competition = competition
        self._store, self._saver, self._announcer = store, saver, announcer

    async def recognise(self, hello: Hello) -> None:
        """Clients send their proofs each time, so what a crash undoes is done again."""
        person, proofs = person_id(hello.token), set(hello.proofs)
        trainers = (one for squad in self._game.squads for one in squad.record.trainers)
        owners = (squad.owner for squad in self._game.squads if squad.owner)
        known = self._store.everybody() | {one.id for one in (*owners, *trainers)}
        # Somebody who plays on by another address is not robbed in mid-game.
        known -= {person, *(user.id for user in self._lobby.participants if user.link)}
        if earlier := sorted(old for old in known if self._proof_of(old) in proofs):
            for old in earlier:
                self._pass_on(old, person)
            self._announcer.game_changed()
            await self._saver.confirm()

    def _pass_on(self, old: str, new: str) -> None:
        for squad in self._game.squads:
            record = squad.record
            record.owner = record.owner and record.owner.changed(old, new)
            trainers = {one.id: one for one in (one.changed(old, new) for one in record.trainers)}
            record.trainers = [one for one in trainers.values() if not squad.is_owned_by(one.id)]
        self._evening.change_id(old, new)
        self._competition.change_id(old, new)
        self._store.change_id(old, new)

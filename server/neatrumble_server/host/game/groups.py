"""Changing which bots a group has. `replace` is the only way, and it keeps what it replaces.

Callers hold `lock`, so that the bots that they have chosen are still there after each wait.
"""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, cycle

from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.clock import Clock
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import Group, LiveBot
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.game.saver import Saver, checkpoint
from neatrumble_server.host.game.teams import align_teams
from neatrumble_server.host.game.undo import Replacement
from neatrumble_server.host.records import (
    SERVER,
    Author,
    GroupRecord,
    Kept,
    Loaded,
    Owner,
    Recruits,
    squad_id,
)
from neatrumble_server.host.settings import Quotas
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_server.host.worker import group_jobs
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.library.database import Unavailable
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import MAX_NAME, MAX_SQUAD


@dataclass
class Groups:
    _game: Game
    _lobby: Lobby
    _announcer: Announcer
    _saver: Saver
    _store: ServerStore
    _library: LibraryClient
    _quotas: Quotas
    _clock: Clock
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def new_squad(self, user: Participant, name: str, rewards: Mapping[str, float]) -> Group:
        """It is in the game from its first bot until it has none."""
        stem = name[: MAX_NAME - 3].strip()
        names = (name[:MAX_NAME].strip() if n == 1 else f"{stem} {n}" for n in count(1))
        name = next(name for name in names if not self._game.squad_called(name))
        id, owner = squad_id(name, secrets.token_hex(4)), Owner(user.id, user.name)
        return Group(GroupRecord(id, dict(rewards), name, owner, user.colour, self._clock.wall()))

    async def keep(self, group: Group, bots: Sequence[LiveBot], author: Author, why: str) -> Kept:
        """Save a group before some of its bots change. Refused if they hold work and cannot be."""
        if not bots:
            return Kept()
        await self._saver.catch_up()
        await self._saver.write()
        saved_as, names = checkpoint(group.bots), [live.name for live in bots]
        note = f"before {author.name} {why}"
        kept = await self._library.call(group_jobs.keep, group.stored(), names, author, note)
        if kept.lasting:
            saved_as(kept.lasting)
        return kept

    async def replace(
        self,
        group: Group,
        leaving: Sequence[LiveBot],
        coming: Recruits,
        author: Author,
        why: str,
        *,
        to: Group | None = None,
        rewards: Mapping[str, float] | None = None,
        undo: str | None = None,
    ) -> tuple[Kept, list[LiveBot]]:
        """Return where the leaving bots are, and the ships of those that came.

        These join `to`, or else the same group, which takes on `rewards`. `undo` names the step
        that takes it all back, if there is to be one.
        """
        leaving, to, record = list(leaving), to or group, group.record
        self.require_room(to, len(coming), leaving, author)
        group.leaving = leaving
        try:
            kept = await self.keep(group, leaving, author, why)
        finally:
            group.leaving = ()
        self._game.require_seats(len(coming) - len(leaving))  # a person may have joined
        left, movers = {r.name: (r.name, r.meta) for r in leaving}, record.movers
        if rewards is not None:
            record.rewards, record.movers = dict(rewards), {}
            group.steps.forget_moves()
        before = group.champions()
        came = self._game.exchange(group, leaving, coming, self._lobby.names(), to)
        for name in left:
            group.steps.forget_moves(name)
        if undo and kept.autosave:
            names, were = [live.name for live in came], None if rewards is None else movers
            group.push(Replacement(undo, kept.autosave, left, names, were), before)
        align_teams(self._game, self._lobby.people)
        self._lobby.keep_parked()
        self._announcer.game_changed()
        self._announcer.mark(author.name, why, came, left=group)
        return kept, came

    async def remove(self, bots: Sequence[LiveBot], author: Author, why: str) -> Kept:
        group, names = bots[0].group, [live.name for live in bots]
        kept, _ = await self.replace(group, bots, [], author, why)
        for name in names:
            group.steps.rename(name, None)
        return kept

    async def load(
        self,
        group: Group,
        target: LiveBot | None,
        save: Loaded,
        author: Author,
        why: str,
        undo: str | None,
    ) -> Kept:
        """A saved group takes a group's place as it was. Other saves are copied into each ship."""
        targets = [target] if target else group.bots
        coming, has_hero = save.recruits(save.bots), self._game.hero in group.bots
        if target or has_hero or not save.is_lineup:
            if not targets:
                raise UserError(
                    f"there is no bot that you could load {save.info.ref} into; add one from it"
                )
            namesakes = {} if target else {bot.name: bot for bot in save.bots}
            models = [namesakes.get(r.name, bot) for r, bot in zip(targets, cycle(save.bots))]
            coming = [
                (clone_bot(bot, live.name, self._game.seed()), meta)
                for live, (bot, meta) in zip(targets, save.recruits(models), strict=True)
            ]
        rewards = None if target else save.info.rewards
        return (
            await self.replace(group, targets, coming, author, why, rewards=rewards, undo=undo)
        )[0]

    async def roll_back(self, group: Group, save: Loaded, author: Author) -> str:
        """Return what was done, in words."""
        squad = f" the squad {group.name}" if group.owner else ""
        text = f"rolled back{squad} to {save.info.ref}"
        kept = await self.load(group, None, save, author, text, None)
        group.steps.clear()  # a player's Undo must not overrule an admin
        return f"{text}{kept.words}"

    async def undo(self, group: Group, step: Replacement, author: Author) -> Kept:
        """The bots that were replaced take the place of those that came."""
        try:
            save = await self._library.call(LibraryService.load, step.autosave, author)
        except Unavailable:
            raise
        except UserError as fault:
            group.steps.remove(step)
            raise UserError(f"{step.deed} cannot be undone: {fault}") from None
        ships = {was: (name, meta) for name, (was, meta) in step.left.items()}
        coming = save.recruits([bot for bot in save.bots if bot.name in ships])
        for bot, meta in coming:
            bot.name, before = ships[bot.name]
            meta.movers, meta.curve = before.movers, before.curve
        leaving = [live for live in group.bots if live.name in step.came]
        rewards = None if step.movers is None else save.info.rewards
        why = f"undid {step.deed}"
        kept, _ = await self.replace(group, leaving, coming, author, why, rewards=rewards)
        if step.movers is not None:
            group.record.movers = step.movers
        if step in group.steps:
            group.steps.remove(step)
        return kept

    async def put_away_banned(self) -> None:
        """Their squads wait for them as private saves."""
        for squad in list(self._game.squads):
            owner = squad.owner
            here = any(squad.is_owned_by(user.id) for user in self._lobby.participants)
            if owner and owner.id in self._store.bans and not here:
                kept = await self.remove(squad.bots, SERVER, f"banned {owner.name}")
                self._announcer.announce("", "squad", f"put away {squad.name}{kept.words}")

    def require_room(
        self, group: Group, coming: int, leaving: Sequence[LiveBot], author: Author
    ) -> None:
        game, growth = self._game, coming - sum(live.group is group for live in leaving)
        if group.owner and growth > 0:
            owned = sum(len(s.bots) for s in game.squads if s.is_owned_by(group.owner.id))
            if owned + growth > (most := self._quotas.adoptions) and not author.admin:
                advice = "disband one first" if owned else "ask for fewer"
                raise UserError(
                    f"one person's squads can have at most {most} bots in all; {advice}"
                )
            if len(group.bots) + growth > MAX_SQUAD:
                raise UserError(f"a squad has at most {MAX_SQUAD} bots")
        game.require_seats(more := coming - len(leaving))
        most = game.capacity - game.capacity // 4
        if more > 0 and len(game.all_bots) + more > most and not author.admin:
            raise UserError(
                f"the other seats are for people, so only an admin can go beyond {most} bots"
            )

"""Changing which bots fly, one in each turn of the idle time. Callers hold `LineupStore.lock`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.lobby import Lobby
from neatrumble_server.host.game.steering import Replacement, Steering
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.records import BotMetadata, Lineup, Loaded
from neatrumble_server.host.storage.server_store import ServerStore
from neatrumble_shared.scenarios import Mode


@dataclass
class LineupLoader:
    _game: Game
    _lobby: Lobby
    _steering: Steering
    _announcer: Announcer
    _store: ServerStore
    _idle: IdleTime

    def dismiss(self, live: LiveBot) -> None:
        self._game.remove_bot(live)
        self._steering.forget(live)

    async def _dismiss_all(self, bots: Sequence[LiveBot]) -> None:
        for live in bots:
            await self._idle.turn()
            self.dismiss(live)

    async def load_one(self, save: Loaded, live: LiveBot, bot: Bot) -> None:
        await self._idle.turn()
        clone = clone_bot(bot, live.name, self._game.seed())
        self._game.replace_bot(live, clone, save.metadata_for(bot))
        self._steering.forget(live)
        self._announcer.game_changed()

    async def load_all(self, save: Loaded, targets: Sequence[LiveBot]) -> None:
        """A saved game takes the targets' place as it was. Other saves are copied into each."""
        game, targets = self._game, list(targets)
        if not game.has_hero and save.is_lineup:
            await self._swap(save, targets)
        else:
            namesakes = {bot.name: bot for bot in save.bots}
            for live, bot in zip(targets, cycle(save.bots)):
                await self.load_one(save, live, namesakes.get(live.name, bot))
        game.rewards, game.setup.movers = dict(save.info.rewards), {}
        self._steering.forget_slider_moves()
        self._announcer.game_changed()

    async def roll_back(self, save: Loaded) -> None:
        await self.load_all(save, self._game.bots)
        self._steering.moves.clear()  # a player's Undo must not overrule an admin

    async def _swap(self, save: Loaded, targets: list[LiveBot]) -> None:
        game, lobby = self._game, self._lobby
        staying = {live.name for live in game.all_bots if live not in targets}
        bots = [bot for bot in save.bots if bot.name not in staying]
        game.require_seats(len(bots) - len(targets))
        with game.changing(len(bots)):
            await self._dismiss_all(targets)
            for bot in bots:
                await self._idle.turn()
                game.add_bot(bot, save.metadata_for(bot), lobby.names())

    async def put_back(self, load: Replacement, save: Loaded, targets: list[LiveBot]) -> None:
        """Undo a load: the bots that it replaced take the place of those that it brought."""
        game, present = self._game, {live.name: live for live in self._game.all_bots}
        bots = [bot for bot in save.bots if bot.name in load.left]
        extra = [live for live in targets if live.name not in load.left]
        missing = [bot for bot in bots if bot.name not in present]
        game.require_seats(len(missing) - len(extra))
        with game.changing(len(missing)):
            await self._dismiss_all(extra)
            for bot in bots:
                await self._idle.turn()
                meta, before = save.metadata_for(bot), load.left[bot.name]
                meta.movers = before.movers
                if bot.name not in present:
                    game.add_bot(bot, meta, self._lobby.names())
                elif (live := present[bot.name]) in targets:
                    game.replace_bot(live, bot, meta)
                    self._steering.forget(live)
        if load.movers is not None:
            game.rewards, game.setup.movers = dict(save.info.rewards), load.movers
        self._announcer.game_changed()

    def change_rules(self, mode: Mode) -> None:
        """Go on with the same bots in another mode."""
        self._game.set_mode(mode)
        self._take_sides()
        self._begin()

    async def install(self, mode: Mode, lineup: Lineup) -> None:
        """Begin a game, or put another line-up in place of this one."""
        game, lobby = self._game, self._lobby
        leaving = len(game.bots) + len(game.partners)
        game.require_seats(len(lineup.bots) + len(lineup.setup.partners) - leaving)
        meta, partners = lineup.setup.bots, lineup.setup.partners
        with game.changing(len(lineup.bots) + len(partners)):
            game.set_mode(mode)
            await self._dismiss_all(list(game.bots))
            for name in list(game.partners):
                game.remove_partner(name)
            self._steering.moves.clear()
            game.setup, game.rewards, lobby.hero = lineup.setup, dict(lineup.rewards), None
            game.place_beacon(lineup.setup.beacon)
            self._take_sides()
            for bot in lineup.bots:
                await self._idle.turn()
                game.add_bot(bot, meta.get(bot.name, BotMetadata()), lobby.names())
            for pilot in partners:
                game.add_partner(pilot, lobby.names())
        self._begin()
        for remark in lineup.remarks:
            self._announcer.announce("", "resume", remark)

    def _take_sides(self) -> None:
        """The shared bots come last, to make up the numbers."""
        game = self._game
        game.match.arena.ships["team"][:] = 0
        for seat in game.match.recordings:
            game.refit(seat, game.loadout(person=True))
        for seat in (seat for squad in game.squads for seat in squad.seats):
            game.refit(seat, game.loadout(squad=True))
        for seat in game.shared_seats:
            game.refit(seat, game.loadout())

    def _begin(self) -> None:
        self._game.restart_round()
        self._store.record.mode = self._game.mode
        self._store.record_changed()
        self._announcer.game_changed()

"""Founding, steering and disbanding squads. Whoever changes their bots holds `LineupStore.lock`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from neatrumble_server.arena.seating import place_beacon
from neatrumble_server.bots.bot import Bot
from neatrumble_server.host.game.announcer import Announcer
from neatrumble_server.host.game.game import Game, LiveBot
from neatrumble_server.host.game.history import History
from neatrumble_server.host.game.lineup_store import LineupStore
from neatrumble_server.host.game.lobby import Lobby, Participant
from neatrumble_server.host.game.squad import BotSwap, SliderMove, Squad
from neatrumble_server.host.game.squad_teams import align_teams
from neatrumble_server.host.game.steering import Steering, describe_move
from neatrumble_server.host.idle_time import IdleTime
from neatrumble_server.host.records import BotMetadata, Owner, Recruits, SquadRecord
from neatrumble_server.host.settings import Quotas
from neatrumble_server.library.database import Unavailable
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.limits import MAX_NAME
from neatrumble_shared.wire.text import name_key


@dataclass
class Squads:
    _game: Game
    _lobby: Lobby
    _steering: Steering
    _announcer: Announcer
    _lineups: LineupStore
    _idle: IdleTime
    _quotas: Quotas

    def require_quota(self, user: Participant, more: int) -> None:
        most = self._quotas.adoptions
        owned = sum(len(squad.bots) for squad in self._game.squads if squad.owner.id == user.id)
        if owned + more > most and not user.admin:
            advice = "disband one first" if owned else "ask for fewer"
            raise UserError(f"one person's squads can have at most {most} bots in all; {advice}")

    def is_free(self, name: str) -> bool:
        return all(name_key(squad.name) != name_key(name) for squad in self._game.squads)

    def new_record(self, user: Participant, name: str, rewards: Mapping[str, float]) -> SquadRecord:
        stem = name[: MAX_NAME - 3].strip()
        names = (name[:MAX_NAME].strip() if n == 1 else f"{stem} {n}" for n in count(1))
        owner = Owner(user.id, user.name)
        return SquadRecord(next(filter(self.is_free, names)), owner, user.colour, dict(rewards))

    async def install(self, record: SquadRecord, recruits: Recruits) -> Squad:
        """Seat a squad that is new or resumed, one bot in each turn. Then call `store`."""
        game, squad = self._game, Squad(record)
        game.require_seats(len(recruits))
        with game.changing(len(recruits)):
            for bot, meta in recruits:
                await self._idle.turn()
                bot.steer(record.rewards)
                game.add_bot(bot, meta, self._lobby.names(), squad)
        place_beacon(game.match.arena, record.beacon, squad.seats)
        return squad

    def adopt(self, user: Participant, live: LiveBot) -> Squad:
        """Make a shared bot a squad of one."""
        squad = Squad(self.new_record(user, live.name, live.bot.rewards))
        self._steering.forget(live)
        self._game.transfer(live, squad)
        live.meta.rest, live.meta.movers = 0.0, {}
        self.place_beacon(squad, self._game.setup.beacon)
        return squad

    def give_back(self, live: LiveBot) -> None:
        """Make a squad's bot everybody's. It is replaced, so a lesson under way is dropped too."""
        game = self._game
        assert live.squad is not None
        live.squad.forget_swaps()
        game.transfer(live, None)
        live.history = History()
        game.replace_bot(live, _with_sliders(live.bot, game.rewards), BotMetadata(live.meta.origin))
        game.refit(live.seat, game.loadout())
        place_beacon(game.match.arena, game.setup.beacon, [live.seat])

    def dismiss(self, live: LiveBot) -> None:
        """The squad ends with its last bot."""
        assert live.squad is not None
        live.squad.forget_swaps()
        self._game.remove_bot(live)
        self.changed()

    def swap(self, live: LiveBot, bot: Bot, meta: BotMetadata, text: str) -> None:
        """Put another bot in a member's ship, so that `undo` brings the member back."""
        squad = live.squad
        assert squad is not None
        squad.forget_swaps()
        squad.steps.append(BotSwap(text, live.seat, live.bot, live.meta))
        self._replace(squad, live, bot, meta, text)

    def steer(self, squad: Squad, name: str, changes: dict[str, float], label: str | None) -> str:
        record, text = squad.record, describe_move(changes, label)
        squad.steps.append(SliderMove(f"{name}'s setting of {text}", record.rewards, record.movers))
        movers = record.movers | dict.fromkeys(changes, name)
        self._set_sliders(squad, record.rewards | changes, movers, text)
        return f"set {text} for the squad {squad.name}"

    def undo(self, squad: Squad) -> str:
        if not squad.steps:
            raise UserError(f"the squad {squad.name} has no load or move of the sliders to undo")
        step = squad.steps.pop()
        text = f"undid {step.text}"
        if isinstance(step, SliderMove):
            self._set_sliders(squad, step.rewards, step.movers, text)
        else:
            live = squad.bots[squad.seats.index(step.seat)]
            self._replace(squad, live, step.bot, step.meta, text)
        return text

    def place_beacon(self, squad: Squad, spot: tuple[float, float] | None) -> None:
        squad.record.beacon = spot
        place_beacon(self._game.match.arena, spot, squad.seats)
        self._announcer.squad_changed()

    def changed(self) -> None:
        align_teams(self._game, self._lobby.people)
        self._announcer.game_changed()
        self._announcer.squad_changed()

    async def store(self) -> None:
        """A stored squad finds its bots by name in the autosave. The autosaver tries again."""
        self.changed()
        with suppress(Unavailable):
            await self._lineups.autosave()

    def _set_sliders(
        self, squad: Squad, rewards: dict[str, float], movers: dict[str, str], text: str
    ) -> None:
        squad.record.rewards, squad.record.movers = rewards, movers
        for live in squad.bots:
            self._steering.apply(live, rewards)
        self._announcer.mark_curves(squad.bots, text)
        self._announcer.squad_changed()

    def _replace(self, squad: Squad, live: LiveBot, bot: Bot, meta: BotMetadata, text: str) -> None:
        bot.steer(squad.rewards)
        meta.rest = 0.0
        self._game.replace_bot(live, bot, meta)
        self._announcer.mark_curves([live], text)
        self.changed()


def _with_sliders(bot: Bot, rewards: Mapping[str, float]) -> Bot:
    """A copy with no trace of its old sliders, under which its champions were filed."""
    champion, bot = bot.best_entry(), bot.copy()
    bot.steer(rewards)
    bot.archive = (champion._replace(rewards=bot.payments),) if champion else ()
    bot.rated_champions = ()
    bot.schooled_for = bot.payments if bot.schooled_for else {}
    return bot

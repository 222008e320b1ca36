"""Keeping the bots: autosaves, and every change of the line-up, which saves what it replaces.

Callers hold `hall.lineup_lock`. Bots change places one in each turn of the slack.
"""

import asyncio
import logging
import time
from collections.abc import Sequence
from itertools import cycle

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host import founding
from neatrumble_server.host.game import Resident
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.office import Autosaved, Office
from neatrumble_server.host.records import BotNotes, Lineup
from neatrumble_server.library.names import AUTO
from neatrumble_server.library.records import Save
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.results import Mode

_log = logging.getLogger(__name__)
_RETRY_SECONDS = 3.0
_WRITE_SECONDS = 1.0


def parents_of(residents: Sequence[Resident]) -> list[str]:
    return sorted({r.notes.origin for r in residents if r.notes.origin})


async def autosave(hall: Hall, note: str = "") -> Autosaved | None:
    game = hall.game
    if not game.residents:
        return None
    bots, parents = [resident.bot for resident in game.residents], parents_of(game.residents)
    saved = await hall.clerk.do(Office.autosave, game.mode, bots, dict(game.rewards), parents, note)
    hall.metrics.autosaves.inc()
    hall.metrics.last_autosave.set_to_current_time()
    return saved


async def keep_saving(hall: Hall) -> None:
    """Autosave and store the register, and keep trying whatever the library does."""
    due = time.monotonic() + hall.settings.autosave_seconds
    while True:
        try:
            if hall.trouble or time.monotonic() >= due:
                due = time.monotonic() + hall.settings.autosave_seconds
                await _autosave_and_obey(hall)
            await hall.register.write()
            _tell(hall, None)
        except UserError as failure:
            _tell(hall, str(failure))
        except Exception:
            _log.exception("An autosave failed")
            _tell(hall, "an error in the server; see its log")
        pause = _RETRY_SECONDS if hall.trouble else _WRITE_SECONDS
        await asyncio.sleep(min(pause, hall.settings.autosave_seconds))


async def _autosave_and_obey(hall: Hall) -> None:
    async with hall.lineup_lock:
        saved = await autosave(hall)
        if saved and saved.rollback:
            await load_all(hall, saved.rollback, hall.game.residents)
            hall.announce("", "rollback", saved.rollback.info.note)


def _tell(hall: Hall, trouble: str | None) -> None:
    if trouble and not hall.trouble:
        hall.announce("", "trouble", f"cannot save, and will keep trying: {trouble}")
    elif hall.trouble and not trouble:
        hall.announce("", "trouble", "is saving again")
    hall.roster_changed |= trouble != hall.trouble
    hall.trouble = trouble


def dismiss(hall: Hall, resident: Resident) -> None:
    hall.game.remove_bot(resident)
    hall.steering.forget(resident)


async def load_one(hall: Hall, save: Save, resident: Resident, bot: Bot) -> None:
    await hall.slack.turn()
    clone = clone_bot(bot, resident.name, hall.game.seed())
    hall.game.replace_bot(resident, clone, _notes(save, resident))
    hall.steering.forget(resident)
    hall.game_changed()


async def load_all(hall: Hall, save: Save, targets: Sequence[Resident]) -> None:
    """A saved game takes the targets' place as it was. Other saves are copied into each."""
    game, targets = hall.game, list(targets)
    if game.mode == "free" and founding.is_lineup(save):
        await _swap(hall, save, targets)
    else:
        namesakes = {bot.name: bot for bot in save.bots}
        for resident, bot in zip(targets, cycle(save.bots)):
            await load_one(hall, save, resident, namesakes.get(resident.name, bot))
    game.rewards, game.setup.movers = dict(save.info.rewards), {}
    hall.steering.moves.clear()
    hall.game_changed()


async def _swap(hall: Hall, save: Save, targets: list[Resident]) -> None:
    game, lobby = hall.game, hall.lobby
    leaving = {resident.name: resident for resident in targets}
    staying = {resident.name for resident in game.residents} - leaving.keys()
    bots = [bot for bot in save.bots if bot.name not in staying]
    game.require_seats(len(bots) - len(targets))
    with game.changing(len(bots)):
        for resident in targets:
            await hall.slack.turn()
            dismiss(hall, resident)
        for bot in bots:
            await hall.slack.turn()
            game.add_bot(bot, _notes(save, leaving.get(bot.name)), lobby.names())


def _notes(save: Save, before: Resident | None) -> BotNotes:
    notes = founding.notes_for(save.info)
    if before:
        notes.owner = before.notes.owner
        if save.info.name.startswith(AUTO):
            notes.rest = before.notes.rest
    return notes


async def install(hall: Hall, mode: Mode, lineup: Lineup) -> None:
    """Begin a game, or put another mode's in place of this one."""
    game, lobby = hall.game, hall.lobby
    leaving = len(game.residents) + len(game.partners)
    game.require_seats(len(lineup.bots) + len(lineup.setup.partners) - leaving)
    notes, partners = lineup.setup.bots, lineup.setup.partners
    with game.changing(len(lineup.bots) + len(partners)):
        game.set_mode(mode)
        for resident in list(game.residents):
            await hall.slack.turn()
            dismiss(hall, resident)
        for name in list(game.partners):
            game.remove_partner(name)
        hall.steering.moves.clear()
        game.setup, game.rewards, lobby.hero = lineup.setup, dict(lineup.rewards), None
        game.place_beacon(lineup.setup.beacon)
        for seat in game.match.recordings:
            game.refit(seat, game.loadout())
        for bot in lineup.bots:
            await hall.slack.turn()
            game.add_bot(bot, notes.get(bot.name, BotNotes()), lobby.names())
        for pilot in partners:
            game.add_partner(pilot, lobby.names())
    game.restart_round()
    hall.register.house.mode = mode
    hall.register.house_changed()
    hall.game_changed()

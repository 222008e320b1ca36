"""Keeping the bots: autosaves, and every change of the line-up, which saves what it replaces.

Callers hold `hall.lineup_lock`. Bots change places one in each turn of the slack.
"""

import asyncio
import logging
import time
from collections.abc import Sequence
from itertools import cycle

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import clone_bot
from neatrumble_server.host.game.game import LiveBot
from neatrumble_server.host.game.steering import Replacement
from neatrumble_server.host.hall import Hall
from neatrumble_server.host.records import BotMetadata, Lineup, Loaded
from neatrumble_server.host.worker import lineups
from neatrumble_server.host.worker.library_service import Author, AutosaveData, LibraryService
from neatrumble_server.library.provenance import Checkpoint
from neatrumble_server.library.records import SaveInfo
from neatrumble_shared.errors import UserError
from neatrumble_shared.scenarios import Mode

_log = logging.getLogger(__name__)
_RETRY_SECONDS = 3.0
_WRITE_SECONDS = 1.0


def parents_of(bots: Sequence[LiveBot]) -> list[str]:
    return sorted({r.meta.origin for r in bots if r.meta.origin})


def _live_bots(hall: Hall) -> AutosaveData:
    game = hall.game
    bots = [live.bot for live in game.bots]
    provenance = {live.name: live.meta.provenance for live in game.bots}
    return AutosaveData(game.mode, bots, dict(game.rewards), provenance)


def _count_autosave(hall: Hall) -> None:
    hall.metrics.autosaves.inc()
    hall.metrics.last_autosave.set_to_current_time()


async def autosave(hall: Hall, note: str = "") -> SaveInfo | None:
    if not hall.game.bots:
        return None
    saved = await hall.library.call(LibraryService.autosave, _live_bots(hall), note, None)
    _count_autosave(hall)
    return saved


async def set_aside(
    hall: Hall, leaving: Sequence[LiveBot], author: Author, note: str
) -> SaveInfo | None:
    """Save bots that are about to leave. Refused if they hold work and there is no room for it."""
    if not leaving:
        return None
    names, note = [live.name for live in leaving], f"before {author.name} {note}"
    checkpoints = checkpoints_of(hall.game.bots)
    saved = await hall.library.call(LibraryService.set_aside, _live_bots(hall), names, author, note)
    _count_autosave(hall)
    if saved.kept:
        mark_saved(checkpoints, saved.ref)
    return saved


def checkpoints_of(bots: Sequence[LiveBot]) -> dict[LiveBot, Checkpoint]:
    """Taken before a save, since the bots go on learning while it is written."""
    return {live: Checkpoint.of(live.bot) for live in bots}


def mark_saved(checkpoints: dict[LiveBot, Checkpoint], ref: str) -> None:
    for live, checkpoint in checkpoints.items():
        live.meta.checkpoint = replace(checkpoint, ref=ref)


async def keep_saving(hall: Hall) -> None:
    """Autosave and store the register, and keep trying whatever the library does."""
    due = time.monotonic() + hall.settings.autosave_seconds
    while True:
        try:
            if hall.trouble or time.monotonic() >= due:
                due = time.monotonic() + hall.settings.autosave_seconds
                await _autosave_and_obey(hall)
            await hall.store.write()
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
        game = hall.game
        await autosave(hall)
        if (ref := await hall.library.call(LibraryService.pending_rollback, game.mode)) is None:
            return
        seats = len(game.bots) + game.free_seats
        outcome = await hall.library.call(LibraryService.take_rollback, game.mode, ref, seats)
        if isinstance(outcome, str):
            hall.announce("", "rollback", outcome)
            return
        await load_all(hall, outcome, game.bots)
        hall.steering.moves.clear()
        hall.announce("", "rollback", outcome.info.note)


def _tell(hall: Hall, trouble: str | None) -> None:
    if trouble and not hall.trouble:
        hall.announce("", "trouble", f"cannot save, and will keep trying: {trouble}")
    elif hall.trouble and not trouble:
        hall.announce("", "trouble", "is saving again")
    hall.roster_changed |= trouble != hall.trouble
    hall.trouble = trouble


def dismiss(hall: Hall, live: LiveBot) -> None:
    hall.game.remove_bot(live)
    hall.steering.forget(live)


async def load_one(hall: Hall, save: Loaded, live: LiveBot, bot: Bot) -> None:
    await hall.idle.turn()
    clone = clone_bot(bot, live.name, hall.game.seed())
    hall.game.replace_bot(live, clone, save.metadata_for(bot))
    hall.steering.forget(live)
    hall.game_changed()


async def load_all(hall: Hall, save: Loaded, targets: Sequence[LiveBot]) -> None:
    """A saved game takes the targets' place as it was. Other saves are copied into each."""
    game, targets = hall.game, list(targets)
    if not game.has_hero and lineups.is_lineup(save):
        await _swap(hall, save, targets)
    else:
        namesakes = {bot.name: bot for bot in save.bots}
        for live, bot in zip(targets, cycle(save.bots)):
            await load_one(hall, save, live, namesakes.get(live.name, bot))
    game.rewards, game.setup.movers = dict(save.info.rewards), {}
    hall.steering.forget_slider_moves()
    hall.game_changed()


async def _swap(hall: Hall, save: Loaded, targets: list[LiveBot]) -> None:
    game, lobby = hall.game, hall.lobby
    leaving = {live.name: live for live in targets}
    staying = {live.name for live in game.bots} - leaving.keys()
    bots = [bot for bot in save.bots if bot.name not in staying]
    game.require_seats(len(bots) - len(targets))
    with game.changing(len(bots)):
        for live in targets:
            await hall.idle.turn()
            dismiss(hall, live)
        for bot in bots:
            await hall.idle.turn()
            meta = save.metadata_for(bot)
            meta.owner = leaving[bot.name].meta.owner if bot.name in leaving else None
            game.add_bot(bot, meta, lobby.names())


async def put_back(hall: Hall, load: Replacement, save: Loaded, targets: list[LiveBot]) -> None:
    """Undo a load: the bots that it replaced take the place of the targets, which it brought."""
    game, present = hall.game, {live.name: live for live in hall.game.bots}
    bots = [bot for bot in save.bots if bot.name in load.left]
    extra = [live for live in targets if live.name not in load.left]
    missing = [bot for bot in bots if bot.name not in present]
    game.require_seats(len(missing) - len(extra))
    with game.changing(len(missing)):
        for live in extra:
            await hall.idle.turn()
            dismiss(hall, live)
        for bot in bots:
            await hall.idle.turn()
            meta, before = save.metadata_for(bot), load.left[bot.name]
            meta.movers = before.movers
            if bot.name not in present:
                if before.owner and before.owner.id not in hall.store.bans:
                    meta.owner = before.owner
                game.add_bot(bot, meta, hall.lobby.names())
            elif (live := present[bot.name]) in targets:
                game.replace_bot(live, bot, meta)
                hall.steering.forget(live)
    if load.movers is not None:
        game.rewards, game.setup.movers = dict(save.info.rewards), load.movers
    hall.game_changed()


async def install(hall: Hall, mode: Mode, lineup: Lineup) -> None:
    """Begin a game, or put another mode's in place of this one."""
    game, lobby = hall.game, hall.lobby
    leaving = len(game.bots) + len(game.partners)
    game.require_seats(len(lineup.bots) + len(lineup.setup.partners) - leaving)
    meta, partners = lineup.setup.bots, lineup.setup.partners
    with game.changing(len(lineup.bots) + len(partners)):
        game.set_mode(mode)
        for live in list(game.bots):
            await hall.idle.turn()
            dismiss(hall, live)
        for name in list(game.partners):
            game.remove_partner(name)
        hall.steering.moves.clear()
        game.setup, game.rewards, lobby.hero = lineup.setup, dict(lineup.rewards), None
        game.place_beacon(lineup.setup.beacon)
        for seat in game.match.recordings:
            game.refit(seat, game.loadout())
        for bot in lineup.bots:
            await hall.idle.turn()
            game.add_bot(bot, meta.get(bot.name, BotMetadata()), lobby.names())
        for pilot in partners:
            game.add_partner(pilot, lobby.names())
    game.restart_round()
    hall.store.record.mode = mode
    hall.store.record_changed()
    hall.game_changed()
    for remark in lineup.remarks:
        hall.announce("", "resume", remark)

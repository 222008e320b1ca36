"""Whether a game goes on or begins anew, and what edited settings do to it.

Whatever was asked for and is not done gets a remark in the log.
"""

from pathlib import Path

from neatrumble_server.bots.from_machine import is_machine_file
from neatrumble_server.bots.recipes import preset
from neatrumble_server.host.records import (
    BotMetadata,
    Lineup,
    Loaded,
    ServerRecord,
    Setup,
    lineup_of,
)
from neatrumble_server.host.worker import adoptions, lineups
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.library.database import Unavailable
from neatrumble_shared.errors import UserError
from neatrumble_shared.scenarios import MODES, Mode
from neatrumble_shared.wire.text import name_key


def begin(
    service: LibraryService, record: ServerRecord, afresh: bool, source_given: bool, seed: int
) -> tuple[Mode, Lineup]:
    """`source_given` means `--from`, which unlike `from` in a file can end a game.

    It does so only if the game began otherwise, since a supervisor repeats the same command.
    """
    settings = service.settings
    adoptions.upgrade(service)
    if source_given and not _began_from(service.setup(settings.mode or "free"), settings.source):
        afresh = True
    mode = settings.mode or ("free" if afresh else record.mode)
    setup = service.setup(mode) or Setup()
    recount = not MODES[mode].has_hero and settings.bots not in (None, record.asked_bots)
    refill = recount and setup.empty and settings.bots and not service.pending_rollback(mode)
    if afresh or refill or settings.preset not in (None, setup.preset):
        return mode, _begin_anew(service, mode, seed)
    lineup = _resume(service, mode, settings.bots if recount else None, seed)
    if lineup and source_given:
        remark = f"goes on with the game that began from {settings.source}; --afresh begins again"
        lineup = lineup._replace(remarks=(*lineup.remarks, remark))
    return mode, lineup or lineups.new_game(service, mode, seed)


def switch(service: LibraryService, mode: Mode, seed: int) -> Lineup:
    return _resume(service, mode, None, seed) or lineups.new_game(service, mode, seed)


def _began_from(setup: Setup | None, source: str | None) -> bool:
    def key(typed: str) -> Path | str:
        return Path(typed.strip()).resolve() if is_machine_file(typed) else name_key(typed)

    return bool(setup and setup.source and source and key(setup.source) == key(source))


def _begin_anew(service: LibraryService, mode: Mode, seed: int) -> Lineup:
    lineup, series = lineups.new_game(service, mode, seed), service.autosaves[mode]
    remarks, last = [], None
    try:
        last = series.resume()
    except Unavailable:
        raise
    except UserError as fault:
        remarks.append(f"found that {fault}")
    if last and series.has_unsaved_work(last):
        service.require_room(mode)
        series.keep(last.info.ref)
        remarks.append(f"keeps the earlier bots in {last.info.ref}")
    if ref := series.pending_rollback():
        if service.library.has(ref):
            series.keep(ref)
        series.cancel_rollback(ref)
        remarks.append(
            f"did not roll back to {ref}, since this start asks for a new game; "
            f"`library rollback {ref}` asks again"
        )
    return lineup._replace(remarks=tuple(remarks))


def _resume(service: LibraryService, mode: Mode, count: int | None, seed: int) -> Lineup | None:
    setup, remarks = service.setup(mode) or Setup(), []
    save: Loaded | None = None
    if ref := service.pending_rollback(mode):
        outcome = service.take_rollback(mode, ref, service.settings.capacity - len(setup.partners))
        if isinstance(outcome, str):
            remarks.append(outcome)
        else:
            save, setup.empty = outcome, False
            # In case this start goes no further.
            service.journal.remember("setup", {lineup_of(mode): setup})
            remarks.append(outcome.info.note)
    if setup.empty:
        lineup = Lineup([], dict(preset(setup.preset).rewards), setup, "resumed with no bots")
    else:
        rolled_back = save is not None
        if save is None:
            if (last := service.autosaves[mode].resume()) is None:
                return None
            save = service.traced(last)
        _restore_metadata(setup, save, as_stored=setup.configured is None and not rolled_back)
        lineup = Lineup(save.bots, save.info.rewards, setup, f"resumed {save.info.ref}")
        if count is not None:
            remarks += _recount(service, mode, lineup, save, count, seed)
    remarks += _apply_edits(service, mode, lineup)
    return lineup._replace(remarks=(*remarks, *_unused_settings(service, mode, setup)))


def _restore_metadata(setup: Setup, save: Loaded, *, as_stored: bool) -> None:
    """After a crash the set-up can be newer than the bots, so the autosave has the last word.

    Release 0.1.0 stored the origin and the rest in the set-up alone.
    """
    stored, setup.bots = setup.bots, {}
    for bot in save.bots:
        meta = setup.bots[bot.name] = save.metadata_for(bot)
        before = stored.get(bot.name, BotMetadata.of(meta))
        meta.movers = before.movers
        meta.matched = before.matched
        if as_stored:
            meta.origin, meta.rest = before.origin, before.rest


def _recount(
    service: LibraryService, mode: Mode, lineup: Lineup, save: Loaded, count: int, seed: int
) -> list[str]:
    """Add copies, or drop the last bots."""
    bots, meta, series = lineup.bots, lineup.setup.bots, service.autosaves[mode]
    if count >= len(bots):
        bots += lineups.copies(bots, lineup.setup, count - len(bots), seed)
        return []
    dropped = bots[count:]
    kept = save.info.kept
    if not kept and any(
        meta[bot.name].has_unsaved_work(bot, service.library.has) for bot in dropped
    ):
        service.require_room(mode)
        series.keep(save.info.ref)
        kept = True
    del bots[count:]
    names = ", ".join(bot.name for bot in dropped)
    place = "kept in" if kept else "with no unsaved work, and for now in"
    return [f"went down to {count} bots and dropped {names}, {place} {save.info.ref}"]


def _apply_edits(service: LibraryService, mode: Mode, lineup: Lineup) -> list[str]:
    """Only what was edited applies, so that a restart does not undo what players have done."""
    setup, now = lineup.setup, lineups.configured(service.settings)
    if (before := setup.configured) is None:
        # Nothing tells an edit from a player's change, and the game is left as it was stored.
        setup.configured = now
        differing = [
            term for term, value in now.rewards.items() if lineup.rewards.get(term) != value
        ]
        if not MODES[mode].has_hero and now.partners and now.partners != setup.partners:
            differing.append("partners")
        advice = "the game has other values; edit them again and they apply"
        return [f"did not use the settings {', '.join(differing)}: {advice}"] if differing else []
    edits = []
    if not MODES[mode].has_hero and now.partners != before.partners:
        setup.partners = list(now.partners)
        edits.append(f"partners to {', '.join(now.partners) or 'none'}")
    moved = {
        term: value for term, value in now.rewards.items() if before.rewards.get(term) != value
    }
    lineup.rewards.update(moved)
    for bot in lineup.bots:
        bot.steer(moved)
    for term, value in moved.items():
        for movers in (setup.movers, *(setup.bots[bot.name].movers for bot in lineup.bots)):
            movers.pop(term, None)
        edits.append(f"{term} to {value:+.2f}")
    before.partners, before.rewards = now.partners, now.rewards
    return [f"set {'; '.join(edits)}, as the settings now say"] if edits else []


def _unused_settings(service: LibraryService, mode: Mode, setup: Setup) -> list[str]:
    settings, before, unused = service.settings, setup.configured, []
    assert before is not None
    is_meant = settings.source and lineup_of(mode) == lineup_of(settings.mode or "free")
    if is_meant and not _began_from(setup, settings.source):
        unused.append("the setting from")
    if settings.recipe != before.recipe:
        unused.append("the changes to [recipe]")
    if MODES[mode].has_hero and settings.hero.swarm != before.swarm:
        unused.append("the setting swarm")
    if not unused:
        return []
    return [f"goes on with its bots, and did not use {' or '.join(unused)}; --afresh would"]

"""Where new bots come from: a save, a machine or chance."""

from collections.abc import Iterable
from itertools import cycle

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import blank_bot, clone_bot, unused_name
from neatrumble_server.bots.from_machine import is_machine_file, machine_bot
from neatrumble_server.bots.recipes import preset
from neatrumble_server.host.records import (
    BotMetadata,
    Configured,
    GroupRecord,
    Lineup,
    Recruits,
    StoredGroup,
    lineup_of,
)
from neatrumble_server.host.settings import DEFAULT_BOTS, Settings
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.knowledge.files import examples, load_machine
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.library.names import MATCH_ME, STARTER
from neatrumble_server.library.provenance import Checkpoint
from neatrumble_server.training.teaching import Pupil, teach
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rewards import check_rewards
from neatrumble_shared.scenarios import MODES, Mode
from neatrumble_shared.wire.requests import AddBot
from neatrumble_shared.wire.text import name_key

BLANK = "blank"


def configured(settings: Settings) -> Configured:
    partners = [pilot.strip().lower() for pilot in settings.partners]
    rewards = check_rewards(settings.rewards)
    return Configured(partners, rewards, settings.recipe, settings.hero.swarm)


def new_game(service: LibraryService, mode: Mode, seed: int) -> Lineup:
    settings, asked = service.settings, configured(service.settings)
    record = GroupRecord(lineup_of(mode), {}, partners=list(asked.partners), configured=asked)
    record.preset, record.source = settings.preset or "default", settings.source
    if MODES[mode].has_hero:
        rewards = dict(preset(record.preset).rewards)
        bots = settings.hero.first_bots(settings.bot_recipe(record.preset), rewards, seed)
        recruits, record.source, record.partners = _made(bots), "swarm.toml", []
        story = "started the hero and the swarm from their machines"
        if settings.source and settings.mode == mode:
            record.source = settings.source
            _, swarm, story = _from_source(service, record, settings.hero.swarm, ["Hero"], seed)
            recruits[1:], story = swarm, f"{story}, against the hero"
    else:
        rewards, recruits, story = _from_source(service, record, settings.bots, [], seed)
    record.rewards = rewards | asked.rewards
    for bot, meta in recruits:
        bot.steer(asked.rewards)
        meta.curve = f"{record.id}/bot/{name_key(bot.name)}"  # a new game keeps the old curves
        if meta.checkpoint:  # sliders from the settings are nobody's work
            rewards_then = meta.checkpoint.rewards | asked.rewards
            meta.checkpoint = replace(meta.checkpoint, rewards=rewards_then)
    return Lineup(StoredGroup(record, recruits), story)


def _made(bots: Iterable[Bot]) -> Recruits:
    """The settings can make these again, so as they are they hold no work."""
    return [(bot, BotMetadata(checkpoint=Checkpoint.of(bot))) for bot in bots]


def _from_source(
    service: LibraryService, record: GroupRecord, count: int | None, taken: list[str], seed: int
) -> tuple[dict[str, float], Recruits, str]:
    """Sliders, bots and a story from `record.source`. Without a count, as many as it has."""
    settings, source = service.settings, record.source
    recipe, rewards = settings.bot_recipe(record.preset), dict(preset(record.preset).rewards)
    if source is None:
        ordinary = record.preset == "default" and not settings.recipe
        level = MATCH_ME if settings.solo else STARTER
        source = level if ordinary and service.library.has(STARTER) else BLANK
    usual = min(DEFAULT_BOTS, max(settings.capacity - len(record.partners) - 1, 0))
    wanted = usual if count is None else count
    names = list(enumerate(_names(wanted, taken), start=seed))
    if source.strip().lower() == BLANK:
        bots = [blank_bot(name, recipe, rewards, bot_seed) for bot_seed, name in names]
        return rewards, _made(bots), "started from random genomes"
    if is_machine_file(source):
        machine = load_machine(source)
        bots = [machine_bot(name, machine, recipe, rewards, bot_seed) for bot_seed, name in names]
        return rewards, _made(bots), "started from a state machine"
    save = service.match_me(source) or service.traced(
        service.library.load(service.require_open(source, None))
    )
    recruits = save.recruits(save.bots)
    if save.is_lineup and not taken:
        recruits = recruits[:count]
        recruits += copies(
            recruits, (count or 0) - len(recruits), [b.name for b in save.bots], seed
        )
    else:
        recruits = copies(recruits, wanted, taken, seed)
    return save.info.rewards, recruits, f"started from {save.label}"


def _names(count: int, taken: Iterable[str]) -> list[str]:
    names: list[str] = []
    for _ in range(count):
        names.append(unused_name([*taken, *names]))
    return names


def copies(models: Recruits, count: int, taken: Iterable[str], seed: int) -> Recruits:
    names = enumerate(_names(count, taken), start=seed)
    return [
        (clone_bot(bot, name, bot_seed), BotMetadata.of(meta))
        for (bot_seed, name), (bot, meta) in zip(names, cycle(models))
    ]


def make_bot(
    service: LibraryService, request: AddBot, shared: GroupRecord, seed: int
) -> tuple[Bot, BotMetadata]:
    """The game gives it its name. A save or a blank bot has its own sliders, others the shared."""
    design = request.layout or request.preset
    if (
        sum(part is not None for part in (request.save, request.machine, request.example, design))
        > 1
    ):
        raise UserError("start a bot from only one of a save, a machine, an example or a design")
    recipe, own_rewards = preset(request.preset or "default")
    rewards = own_rewards if request.preset and not request.layout else shared.rewards
    if request.save is not None:
        save = service.load(request.save)
        [(bot, meta)] = copies(save.recruits(save.bots), 1, [], seed)
    elif request.machine is not None or request.example is not None:
        text = request.machine if request.machine is not None else _example(request.example or "")
        bot, meta = machine_bot("new", parse_machine(text), recipe, rewards, seed), BotMetadata()
    elif design:
        recipe = replace(recipe, layout=request.layout or recipe.layout)
        bot, meta = blank_bot("new", recipe, rewards, seed), BotMetadata()
    else:
        _, [(bot, meta)], _ = _from_source(service, shared, 1, ["new"], seed)
    if request.save is None:
        bot.steer(rewards)
    bot.recipe = replace(bot.recipe, selection=request.selection or bot.recipe.selection)
    return bot, meta


def teach_bot(_: LibraryService, recording: bytes, bot: Bot | None, seed: int) -> Pupil:
    """It needs no library, but somebody is waiting, and practice workers run only when idle."""
    return teach(recording, bot, seed)


def _example(name: str) -> str:
    shipped, key = examples(), name.strip().lower().removesuffix(".toml")
    if key not in shipped:
        raise unknown("example", name, shipped)
    return shipped[key]

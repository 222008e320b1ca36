"""Where new bots come from: a save, a machine or chance."""

from collections.abc import Iterable, Mapping
from itertools import cycle

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import blank_bot, clone_bot, unused_name
from neatrumble_server.bots.from_machine import is_machine_file, machine_bot
from neatrumble_server.bots.recipes import preset
from neatrumble_server.bots.teaching import Pupil, teach
from neatrumble_server.host.records import BotMetadata, Configured, Lineup, Setup
from neatrumble_server.host.settings import DEFAULT_BOTS, Settings
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.knowledge.files import examples, load_machine
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.library.names import MATCH_ME, STARTER
from neatrumble_server.library.provenance import Checkpoint
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rewards import check_rewards
from neatrumble_shared.scenarios import MODES, Mode
from neatrumble_shared.wire.requests import AddBot

BLANK = "blank"


def configured(settings: Settings) -> Configured:
    partners = [pilot.strip().lower() for pilot in settings.partners]
    rewards = check_rewards(settings.rewards)
    return Configured(partners, rewards, settings.recipe, settings.hero.swarm)


def new_game(service: LibraryService, mode: Mode, seed: int) -> Lineup:
    settings = service.settings
    setup = Setup(settings.preset or "default", settings.source)
    setup.configured = asked = configured(settings)
    setup.partners = list(asked.partners)
    recipe, rewards = settings.bot_recipe(setup.preset), dict(preset(setup.preset).rewards)
    if MODES[mode].has_hero:
        bots = settings.hero.first_bots(recipe, rewards, seed)
        setup.source, setup.partners = "swarm.toml", []
        story = "started the hero and the swarm from their machines"
        if settings.source and settings.mode == mode:
            setup.source = settings.source
            swarm = _from_source(service, setup, settings.hero.swarm, ["Hero"], seed)
            bots[1:], story = swarm.bots, f"{swarm.story}, against the hero"
    else:
        bots, rewards, setup, story, _ = _from_source(service, setup, settings.bots, [], seed)
    for bot in bots:
        bot.steer(asked.rewards)
        meta = setup.bots.setdefault(bot.name, BotMetadata(checkpoint=Checkpoint.of(bot)))
        if meta.checkpoint and asked.rewards:  # sliders from the settings are nobody's work
            rewards_then = meta.checkpoint.rewards | asked.rewards
            meta.checkpoint = replace(meta.checkpoint, rewards=rewards_then)
    return Lineup(bots, rewards | asked.rewards, setup, story)


def _from_source(
    service: LibraryService, setup: Setup, count: int | None, taken: list[str], seed: int
) -> Lineup:
    """Bots from `setup.source`. Without a count, as many as a saved game had."""
    settings, source = service.settings, setup.source
    recipe, rewards = settings.bot_recipe(setup.preset), dict(preset(setup.preset).rewards)
    if source is None:
        ordinary = setup.preset == "default" and not settings.recipe
        level = MATCH_ME if settings.solo else STARTER
        source = level if ordinary and service.library.has(STARTER) else BLANK
    usual = min(DEFAULT_BOTS, max(settings.capacity - len(setup.partners) - 1, 0))
    names = list(enumerate(_names(usual if count is None else count, taken), start=seed))
    if source.strip().lower() == BLANK:
        bots = [blank_bot(name, recipe, rewards, bot_seed) for bot_seed, name in names]
        return Lineup(bots, rewards, setup, "started from random genomes")
    if is_machine_file(source):
        machine = load_machine(source)
        bots = [machine_bot(name, machine, recipe, rewards, bot_seed) for bot_seed, name in names]
        return Lineup(bots, rewards, setup, "started from a state machine")
    save = service.match_me(source) or service.traced(service.library.load(source))
    if save.is_lineup and not taken:
        bots = save.bots[:count]
        setup.bots = {bot.name: save.metadata_for(bot) for bot in bots}
        bots += copies(bots, setup, (count or 0) - len(bots), seed)
    else:
        bots, setup.bots = [], {}
        for (bot_seed, name), bot in zip(names, cycle(save.bots)):
            bots.append(clone_bot(bot, name, bot_seed))
            setup.bots[name] = save.metadata_for(bot)
    return Lineup(bots, save.info.rewards, setup, f"started from {save.label}")


def _names(count: int, taken: Iterable[str]) -> list[str]:
    names: list[str] = []
    for _ in range(count):
        names.append(unused_name([*taken, *names]))
    return names


def copies(bots: list[Bot], setup: Setup, count: int, seed: int) -> list[Bot]:
    """So many more bots like these, with their metadata entered in the set-up."""
    made = []
    names = enumerate(_names(count, [bot.name for bot in bots]), start=seed)
    for (bot_seed, name), bot in zip(names, cycle(bots)):
        made.append(clone_bot(bot, name, bot_seed))
        setup.bots[name] = BotMetadata.of(setup.bots[bot.name])
    return made


def make_bot(
    service: LibraryService, request: AddBot, setup: Setup, rewards: Mapping[str, float], seed: int
) -> tuple[Bot, BotMetadata]:
    """The game gives it its name."""
    design = request.layout or request.preset
    if (
        sum(part is not None for part in (request.save, request.machine, request.example, design))
        > 1
    ):
        raise UserError("start a bot from only one of a save, a machine, an example or a design")
    recipe = preset(request.preset or "default").recipe
    if request.save is not None:
        save = service.load(request.save)
        bot, meta = clone_bot(save.bots[0], "new", seed), save.metadata_for(save.bots[0])
    elif request.machine is not None or request.example is not None:
        text = request.machine if request.machine is not None else _example(request.example or "")
        bot, meta = machine_bot("new", parse_machine(text), recipe, rewards, seed), BotMetadata()
    elif design:
        recipe = replace(recipe, layout=request.layout or recipe.layout)
        bot, meta = blank_bot("new", recipe, rewards, seed), BotMetadata()
    else:
        [bot], _, made, _, _ = _from_source(
            service, Setup(setup.preset, setup.source), 1, ["new"], seed
        )
        meta = made.bots.get(bot.name, BotMetadata())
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

"""Where a game's bots come from: an autosave, a save, a machine or chance. Runs in the office."""

from collections.abc import Iterable, Mapping
from itertools import cycle

from msgspec.structs import replace

from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import blank_bot, clone_bot, unused_name
from neatrumble_server.bots.from_machine import bot_from_text, is_machine_file, machine_bot
from neatrumble_server.bots.hero import hero_bot, swarm_bots
from neatrumble_server.bots.recipes import preset
from neatrumble_server.host.office import Office
from neatrumble_server.host.records import BotNotes, Lineup, Setup
from neatrumble_server.host.settings import DEFAULT_BOTS
from neatrumble_server.knowledge.files import examples, load_machine
from neatrumble_server.library.names import AUTO
from neatrumble_server.library.records import Save, SaveInfo
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.rewards import check_rewards
from neatrumble_shared.wire.requests import AddBot
from neatrumble_shared.wire.results import Mode
from neatrumble_shared.wire.text import name_key

BLANK = "blank"
STARTER = "starter"
# At full pace an easy bot would outgrow its level within minutes.
_REST_SECONDS = {"starter-easy": 1800.0, "starter-medium": 600.0}


def notes_for(info: SaveInfo) -> BotNotes:
    return BotNotes(origin=info.ref, rest=_REST_SECONDS.get(name_key(info.name), 0.0))


def is_lineup(save: Save) -> bool:
    """Whether a save stands for a whole game, or is only stock to be copied."""
    return save.info.name.startswith(AUTO) or (len(save.bots) > 1 and not save.info.builtin)


def resume(office: Office, mode: Mode) -> Lineup | None:
    setup, save = office.setup(mode), office.autosaves[mode].resume()
    if setup and setup.empty:
        return Lineup([], dict(preset(setup.preset).rewards), setup, "resumed with no bots")
    if save is None:
        return None
    return Lineup(save.bots, save.info.rewards, setup or Setup(), f"resumed {save.info.ref}")


def begin(office: Office, mode: Mode, afresh: bool, recount: bool, seed: int) -> Lineup:
    """Go on from the last autosave, unless the host has asked for something else."""
    settings = office.settings
    lineup = None if afresh else resume(office, mode)
    if lineup is None or settings.preset not in (None, lineup.setup.preset):
        return new_game(office, mode, seed)
    if recount and mode == "free" and settings.bots not in (None, len(lineup.bots)):
        if not lineup.bots:
            return new_game(office, mode, seed)
        lineup.bots[:] = _filled(lineup.bots, settings.bots or 0, seed)
    return lineup


def switch(office: Office, mode: Mode, seed: int) -> Lineup:
    return resume(office, mode) or new_game(office, mode, seed)


def new_game(office: Office, mode: Mode, seed: int) -> Lineup:
    settings = office.settings
    setup = Setup(settings.preset or "default", settings.source)
    setup.partners = [pilot.strip().lower() for pilot in settings.partners]
    recipe, rewards = settings.bot_recipe(setup.preset), dict(preset(setup.preset).rewards)
    if mode == "hero":
        bots = [hero_bot(recipe, rewards, seed), *swarm_bots(settings.hero, recipe, rewards, seed)]
        setup.source, setup.partners = "swarm.toml", []
        story = "started the hero and the swarm from their machines"
        if settings.source and settings.mode == "hero":
            setup.source = settings.source
            swarm = _stock(office, setup, settings.hero.swarm, ["Hero"], seed)
            bots[1:], story = swarm.bots, f"{swarm.story}, against the hero"
    else:
        bots, rewards, setup, story = _stock(office, setup, settings.bots, [], seed)
    changes = check_rewards(settings.rewards)
    for bot in bots:
        bot.steer(changes)
    return Lineup(bots, rewards | changes, setup, story)


def _stock(office: Office, setup: Setup, count: int | None, taken: list[str], seed: int) -> Lineup:
    """Bots from `setup.source`. Without a count, as many as a saved game had."""
    settings, source = office.settings, setup.source
    recipe, rewards = settings.bot_recipe(setup.preset), dict(preset(setup.preset).rewards)
    if source is None:
        ordinary = setup.preset == "default" and not settings.recipe
        source = STARTER if ordinary and office.library.has(STARTER) else BLANK
    usual = min(DEFAULT_BOTS, max(settings.capacity - len(setup.partners) - 1, 0))
    names = list(enumerate(_names(usual if count is None else count, taken), start=seed))
    if source.strip().lower() == BLANK:
        bots = [blank_bot(name, recipe, rewards, luck) for luck, name in names]
        return Lineup(bots, rewards, setup, "started from random genomes")
    if is_machine_file(source):
        machine = load_machine(source)
        bots = [machine_bot(name, machine, recipe, rewards, luck) for luck, name in names]
        return Lineup(bots, rewards, setup, "started from a state machine")
    save = office.library.load(source)
    if is_lineup(save) and not taken:
        bots = _filled(save.bots, len(save.bots) if count is None else count, seed)
    else:
        pairs = zip(names, cycle(save.bots))
        bots = [clone_bot(bot, name, luck) for (luck, name), bot in pairs]
    setup.bots = {bot.name: notes_for(save.info) for bot in bots}
    return Lineup(bots, save.info.rewards, setup, f"started from {save.info.ref}")


def _names(count: int, taken: Iterable[str]) -> list[str]:
    names: list[str] = []
    for _ in range(count):
        names.append(unused_name([*taken, *names]))
    return names


def _filled(bots: list[Bot], count: int, seed: int) -> list[Bot]:
    names = enumerate(_names(count - len(bots), [bot.name for bot in bots]), start=seed)
    clones = [clone_bot(bot, name, luck) for (luck, name), bot in zip(names, cycle(bots))]
    return bots[:count] + clones


def make_bot(
    office: Office, order: AddBot, setup: Setup, rewards: Mapping[str, float], seed: int
) -> tuple[Bot, BotNotes]:
    """The game gives it its name."""
    design = order.layout or order.preset
    if sum(part is not None for part in (order.save, order.machine, order.example, design)) > 1:
        raise UserError("start a bot from only one of a save, a machine, an example or a design")
    recipe = preset(order.preset or "default").recipe
    if order.save is not None:
        save = office.library.load(office.allowed(order.save))
        bot, notes = clone_bot(save.bots[0], "new", seed), notes_for(save.info)
    elif order.machine is not None or order.example is not None:
        text = order.machine if order.machine is not None else _example(order.example or "")
        bot, notes = bot_from_text("new", text, recipe, rewards, seed), BotNotes()
    elif design:
        recipe = replace(recipe, layout=order.layout or recipe.layout)
        bot, notes = blank_bot("new", recipe, rewards, seed), BotNotes()
    else:
        [bot], _, made, _ = _stock(office, Setup(setup.preset, setup.source), 1, ["new"], seed)
        notes = made.bots.get(bot.name, BotNotes())
    if order.save is None:
        bot.steer(rewards)
    bot.recipe = replace(bot.recipe, selection=order.selection or bot.recipe.selection)
    return bot, notes


def _example(name: str) -> str:
    shipped, key = examples(), name.strip().lower().removesuffix(".toml")
    if key not in shipped:
        raise unknown("example", name, shipped)
    return shipped[key]

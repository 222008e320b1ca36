"""The studies that `experiment` runs, each with its own options."""

import math
from functools import partial
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neatrumble_server.cli.experiment import study_command
from neatrumble_shared.errors import UserError

if TYPE_CHECKING:
    from neatrumble_server.experiments.study import Study

Generations = Annotated[int, typer.Option(min=0, max=100_000)]
MachineFile = Annotated[str, typer.Option(metavar="FILE", help="The machine to start from.")]

# These have no options of their own. By the name of the module that has the `STUDY`.
_FIXED = {
    "reeder": "Reeder et al.: single or modular networks, iterative or ε-greedy selection.",
    "credit": "Do modules learn better from one shared fitness, or each from its own terms?",
    "ablation": "What each part of the default preset is worth, at equal effort.",
    "xor": "XOR, beside neat-python and the published figure.",
    "poles": "Balancing two poles, beside neat-python and the published figure.",
}
_HELP = "Run a study, or resume one that was interrupted."


def _fixed(name: str) -> Any:
    return import_module(f"neatrumble_server.experiments.{name}").STUDY


def _checked_text(source: str) -> str:
    """Parse the file here, where a mistake can still be reported under its name."""
    from neatrumble_server.knowledge.files import machine_text
    from neatrumble_server.knowledge.reader import parse_machine

    text = machine_text(source)
    parse_machine(text, source)
    return text


def blackjack(
    fsm: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A blackjack machine. Default: both shipped ones."),
    ] = None,
    generations: Generations = 500,
    hands: Annotated[
        int, typer.Option(min=1, max=1_000_000_000, help="Hands of the final test.")
    ] = 1_000_000,
    controls: Annotated[
        bool, typer.Option("--controls", help="Also run without the remedies for noise.")
    ] = False,
) -> "Study[Any]":
    """Cornelius's study: convert a blackjack machine to a network, and evolve it."""
    from neatrumble_server.experiments.blackjack import blackjack_study

    sources = ["blackjack-simple", "blackjack-complex"] if fsm is None else [fsm]
    machines = {PurePath(source).stem: _checked_text(source) for source in sources}
    return blackjack_study(machines, generations, hands, controls=controls)


def hero(
    hero: MachineFile = "hero.toml",
    swarm: MachineFile = "swarm.toml",
    generations: Generations = 30,
    rounds: Annotated[
        int, typer.Option(min=2, max=100_000, help="Rounds of each final test.")
    ] = 400,
) -> "Study[Any]":
    """A strong hero and a swarm of weak ships start from machines and co-evolve."""
    from neatrumble_server.experiments.hero import Hero, hero_study

    return hero_study(Hero(_checked_text(hero), _checked_text(swarm), generations, rounds))


def headstart(
    fsm: MachineFile = "duellist.toml",
    arena_hours: Annotated[float, typer.Option(min=0, max=100_000, help="For each bot.")] = 16,
) -> "Study[Any]":
    """Train a bot from a machine and a blank one alike, and duel both against the machine."""
    from neatrumble_server.experiments.headstart import headstart_study

    if not math.isfinite(arena_hours):
        raise UserError("--arena-hours must be a number")
    return headstart_study(_checked_text(fsm), arena_hours)


group = typer.Typer(name="experiment", no_args_is_help=True, help=_HELP)
for _design in (blackjack, hero, headstart):
    group.command(_design.__name__, help=_design.__doc__)(study_command(_design))
for _name, _help in _FIXED.items():
    group.command(_name, help=_help)(study_command(partial(_fixed, _name)))

"""What a machine is worth as a start: a bot begun from one, beside a blank bot at equal effort."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.from_machine import machine_bot, machine_brain
from neatrumble_server.bots.recipes import Recipe
from neatrumble_server.experiments.champions import champion_of
from neatrumble_server.experiments.statistics import estimate, measured
from neatrumble_server.experiments.study import Bars, Curves, Result, Results, Study
from neatrumble_server.knowledge.reader import parse_machine
from neatrumble_server.training.duels import MAX_MINUTES, duel
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.trainer import train
from neatrumble_shared.rewards import DEFAULT_REWARDS

_CURVE_SHARE = 4  # duels on the way are this much shorter than those at the ends


class HeadStart(Struct, frozen=True, forbid_unknown_fields=True):
    machine: str  # TOML text; the yardstick for both kinds of start
    blank: bool
    arena_hours: Annotated[float, Meta(ge=0, le=100_000)] = 16.0
    duel_minutes: Annotated[float, Meta(ge=1, le=MAX_MINUTES)] = 60.0
    recipe: Recipe = Recipe()

    def __post_init__(self) -> None:
        machine_brain(parse_machine(self.machine))


def run(settings: HeadStart, seed: int) -> Result:
    machine = parse_machine(settings.machine)
    rival, minutes = [machine_brain(machine)], settings.duel_minutes
    if settings.blank:
        bot = blank_bot("blank", settings.recipe, DEFAULT_REWARDS, seed)
    else:
        bot = machine_bot("machine", machine, settings.recipe, DEFAULT_REWARDS, seed)
    measures: dict[str, float | bool] = {
        "machine_vs_hunter": duel(rival, ["hunter"], minutes, seed).ratio,
        "start_vs_machine": duel([bot.champion], rival, minutes, seed).ratio,
    }
    curve = [{"arena_hours": 0.0, "ratio": measures["start_vs_machine"]}]
    for progress in train(bot, settings.arena_hours, InlineExecutor()):
        glance = duel([bot.champion], rival, minutes / _CURVE_SHARE, seed + bot.lessons)
        curve.append({"arena_hours": progress.arena_hours, "ratio": glance.ratio})
    final = duel([bot.champion], rival, minutes, seed)
    measures |= {"final_vs_machine": final.ratio, "engaged": final.engaged}
    for script in ("hunter", "ace"):
        measures[f"final_vs_{script}"] = duel([bot.champion], [script], minutes, seed).ratio
    return Result(measures, curve, champion_of([bot]))


def _conclude(results: Results) -> dict[str, Any]:
    medians = {
        setup: estimate(measured(runs, "final_vs_machine")).median
        for setup, runs in results.items()
    }
    return {"median_final_vs_machine": medians}


def headstart_study(machine: str, arena_hours: float) -> Study[HeadStart]:
    level = {"level with the machine": 1.0}
    return Study(
        "headstart",
        {
            "machine": HeadStart(machine, False, arena_hours),
            "blank": HeadStart(machine, True, arena_hours),
        },
        run,
        runs=5,
        pictures=[
            Curves("learning", "arena_hours", "ratio", "Duels against the machine", level),
            Bars("champions", "final_vs_machine", "Final champions against the machine", level),
        ],
        shown=["start_vs_machine", "final_vs_machine", "final_vs_ace"],
        conclude=_conclude,
        ranked_by="final_vs_machine",
    )

"""Looking at saves."""

from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from neatrumble_server.cli.library.common import Ref, open_library, points, rating, short_note, when
from neatrumble_server.cli.options import Database, Json, report
from neatrumble_server.cli.progress import progress_bar
from neatrumble_shared.strength import strength_text
from neatrumble_shared.util.tables import columns

if TYPE_CHECKING:
    from neatrumble_server.library.records import SaveInfo
    from neatrumble_server.library.training_plan import TrainingPlan
    from neatrumble_shared.wire.results import Evolved


def list_(
    name: Annotated[str | None, typer.Argument(help="Only the versions of this name.")] = None,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """List the named saves, newest first."""
    with open_library(db) as library:
        if name is not None:
            library.info(name)  # a mistyped name is refused with a suggestion
        saves = library.saves(name)
    rows = [
        (s.ref, when(s.created), s.author, len(s.bots), rating(s), s.digest[:12], short_note(s))
        for s in saves
    ]
    table = columns(("save", "made", "author", "bots", "rating", "digest", "note"), rows)
    report(saves, table if saves else f"No saves yet in {library.database}", as_json)


def show(
    ref: Ref,
    genomes: Annotated[
        bool, typer.Option("--genomes", help="Also list the genomes by rank, to pick for `mix`.")
    ] = False,
    db: Database = None,
    as_json: Json = False,
) -> None:
    """Describe one save."""
    from neatrumble_server import api
    from neatrumble_server.bots.description import evolved
    from neatrumble_server.library.mixing import members

    save = api.load(ref, db=db)
    info, bots, training = save._info, save._bots, save._plan
    result, text = msgspec.to_builtins(info), _description(info, training)
    result["training"] = training
    result["courses"] = {bot.name: [each.name for each in bot.courses] for bot in bots}
    for name, courses in result["courses"].items():
        if courses:
            text += f"\n{name} has passed: {', '.join(courses)}"
    for summary, bot in zip(result["bots"], bots, strict=True):
        summary |= (found := evolved(bot))._asdict()
        text += f"\n\n{_evolution(summary['name'], found)}"
    if genomes:
        listed = result["genomes"] = [member for bot in bots for member in members(bot)]
        header = ("bot", "module", "rank", "fitness", "species", "hidden", "links", "digest")
        shown = [
            msgspec.structs.asdict(m) | {"fitness": _figure(m.fitness), "digest": m.digest[:12]}
            for m in listed
        ]
        rows = [[member[column] for column in header] for member in shown]
        text += f"\n\n{columns(header, rows)}"
    report(result, text, as_json)


def _evolution(bot: str, found: "Evolved") -> str:
    facts = {
        "skills": (found.skills or "none yet")[:12],
        "tactics": "; ".join(found.tactics) or "none",
        "species": ", ".join(f"{species.name} ({species.size})" for species in found.species),
        "taught": "; ".join(found.taught) or "by nobody",
    }
    return columns(("bot", bot), facts.items())


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _description(info: "SaveInfo", training: "TrainingPlan | None") -> str:
    facts = {
        "made": when(info.created),
        "author": info.author,
        "note": info.note,
        "parents": ", ".join(info.parents),
        "trained": training and f"{training.hours_done:.1f} arena-hours; {training}",
        "rating": rating(info),
        "rewards": " ".join(f"{term}={value:g}" for term, value in info.rewards.items() if value),
        "rules": f"version {info.rules_version}",
        "digest": info.digest,
    }
    bots = [
        (
            bot.name,
            ", ".join(bot.modules),
            bot.births,
            f"{bot.arena_hours:.1f}",
            strength_text(bot.strength, bot.worst_against, bot.worst_ratio),
        )
        for bot in info.bots
    ]
    return "\n\n".join(
        (
            columns(("save", info.ref), (fact for fact in facts.items() if fact[1])),
            columns(("bot", "modules", "births", "arena-hours", "strength"), bots),
        )
    )


def lineage(ref: Ref, db: Database = None, as_json: Json = False) -> None:
    """List a save's ancestors and descendants, oldest first."""
    with open_library(db) as library:
        family = library.lineage(ref)
    rows = [
        (
            s.ref,
            ", ".join(s.parents),
            s.author,
            "deleted" if s.deleted else rating(s),
            short_note(s),
        )
        for s in family
    ]
    report(family, columns(("save", "from", "author", "rating", "note"), rows), as_json)


def ladder(db: Database = None, as_json: Json = False) -> None:
    """Rate the saves that no server has rated yet, and show the ladder."""
    from neatrumble_server.training.ladder.ladder import ANCHORS, climb, rounds_left

    with open_library(db) as library:
        if total := rounds_left(library):
            with progress_bar("Rating") as show_progress:
                done = 0
                show_progress(done, total)
                while climb(library):
                    done += 1
                    show_progress(done, max(done, total))
        rungs = [(s.ref, s.rating.mu, s.rating.sigma) for s in library.saves() if s.rating]
    rungs += [(name, *anchor) for name, anchor in ANCHORS.items()]
    rungs.sort(key=lambda rung: -rung[1])
    rows = [
        (f"{name} (scripted)" if name in ANCHORS else name, points(mu, sigma))
        for name, mu, sigma in rungs
    ]
    result = [{"name": name, "rating": mu, "sigma": sigma} for name, mu, sigma in rungs]
    report(result, columns(("save", "rating"), rows), as_json)

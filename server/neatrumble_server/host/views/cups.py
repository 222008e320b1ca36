"""The cup as each person may see it. Until it is over, only a squad's trainers see its plan."""

from neatrumble_server.host.cup_records import Cup, Entry
from neatrumble_server.host.game.cups import Competition
from neatrumble_server.host.records import Author
from neatrumble_shared.cups import MEDALS
from neatrumble_shared.wire.results import CupEntrant, CupStatus


def cup_status(competition: Competition, asker: Author | None = None) -> CupStatus:
    if (cup := competition.cup) is None:
        return CupStatus(winners=competition.winners)
    own = competition.entry_of(asker.id) if asker else None
    watching = bool(asker and asker.admin)
    return CupStatus(
        *(cup.number, cup.phase, cup.start, cup.mode, cup.map.name, cup.budget, cup.closes),
        course=cup.course.name if cup.course else None,
        entrants=[_entrant(competition, cup, e, e is own, watching) for e in cup.entries],
        own=own.group.name if own else None,
        table=cup.table,
        medal=_medal(cup, own) if own and cup.rival is not None else None,
        rival=cup.rival,
        winners=competition.winners,
    )


def _entrant(
    competition: Competition, cup: Cup, entry: Entry, own: bool, watching: bool
) -> CupEntrant:
    """An admin's desk shows how far each has come, but not how."""
    group, laid_open, curve, spent = entry.group, own or cup.phase == "over", [], 0.0
    for hours, strength in (point for step in entry.steps for point in step.curve):
        curve.append((spent := round(spent + hours, 6), strength))
    done = competition.training.get(group.id, (None, 0.0))[1]
    return CupEntrant(
        name=group.name,
        owner=entry.owner.name,
        colour=group.colour,
        trainers=[trainer.name for trainer in group.trainers],
        spent=entry.spent,
        training=done if entry.orders else None,
        curve=curve if laid_open or watching else [],
        steps=entry.steps if laid_open else [],
        at=entry.at if laid_open else 0,
        trouble=entry.trouble if own else "",
        save=entry.save,
    )


def _medal(cup: Cup, own: Entry) -> str | None:
    """For winning a cup that has a built-in rival."""
    if not (cup.table and (row := cup.table[0]).name == own.group.name and row.won):
        return None
    share = row.rounds_won / (row.rounds_won + row.rounds_lost)
    return next((medal for medal, least in MEDALS.items() if share >= least), None)

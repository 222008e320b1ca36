"""What each view shows: a function from a visit to its template's values."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from neatrumble_server.library import browsing
from neatrumble_server.library.database import Database
from neatrumble_server.library.history import History, Point
from neatrumble_server.library.journal import Journal
from neatrumble_server.library.records import SaveInfo
from neatrumble_server.library.thinning import DAY, HOUR
from neatrumble_server.page import charts
from neatrumble_server.page.scene import Flier, Group, Scene, pilot_ratios, subjects_of
from neatrumble_server.training.ladder.ladder import ANCHORS
from neatrumble_server.training.then_and_now import RECORD, Comparison, record_key
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.text import name_key, plain_line

SPANS = {"hours": 3 * HOUR, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "all": math.inf}
_ROWS = 40
_CHART_POINTS, _SPARK_POINTS = 240, 36
_LONGEST_SEARCH = 64

Values = dict[str, Any]


class Missing(UserError):
    """What a link leads to is not there."""


class Visit(NamedTuple):
    scene: Scene
    query: Mapping[str, str]
    database: Database

    @property
    def history(self) -> History:
        return History(self.database, self.scene.server)

    @property
    def span(self) -> str:
        return span if (span := self.query.get("span")) in SPANS else "day"

    @property
    def since(self) -> float:
        return max(self.scene.now - SPANS[self.span], 0)

    @property
    def page(self) -> int:
        typed = self.query.get("page", "")
        return max(int(typed), 1) if typed.isdecimal() and len(typed) < 9 else 1


def now(visit: Visit) -> Values:
    shared = visit.scene.groups[0]
    people = sorted(visit.scene.people, key=lambda person: -person.score)
    return _story(visit, shared) | {
        "players": [person for person in people if person.seat is not None],
        "spectators": [person.name for person in people if person.seat is None],
    }


def bots(visit: Visit) -> Values:
    scene, history = visit.scene, visit.history
    firsts = (history.point_at(group.subject, 0) for group in scene.groups)
    start = max(min((first.time for first in firsts if first), default=scene.now), visit.since)
    subjects = {one.subject: one for one in subjects_of(scene.groups)}
    curves = history.curves(subjects, start, (scene.now - start) / _SPARK_POINTS)
    lines = {
        subject: charts.sparkline(curves[subject] + _present(one, scene.now), start, scene.now)
        for subject, one in subjects.items()
    }
    return {"lines": lines}


def bot(visit: Visit) -> Values:
    name = visit.query.get("name", "")
    for group in visit.scene.groups:
        for flier in group.bots:
            if name_key(flier.name) == name_key(name):
                return _story(visit, flier) | {"group": group}
    raise Missing("No bot of that name is in the game now.")


def squad(visit: Visit) -> Values:
    for group in visit.scene.groups[1:]:
        if name_key(group.name) == name_key(visit.query.get("name", "")):
            return _story(visit, group)
    raise Missing("No squad of that name is in the game now.")


def _present(one: Group | Flier, now: float) -> list[Point]:
    return [Point(now, strength)] if (strength := one.strength) else []


def _story(visit: Visit, one: Group | Flier) -> Values:
    """A curve with its marks, and how the subject does against its past and the pilots."""
    history, now, points = visit.history, visit.scene.now, []
    if first := history.point_at(one.subject, visit.since):
        first = first._replace(time=max(first.time, visit.since))
        step = (now - first.time) / _CHART_POINTS
        points = [first, *history.curves([one.subject], first.time, step)[one.subject]]
    points += _present(one, now)
    marks = history.marks(one.subject, visit.since)
    journal = Journal(visit.database, visit.scene.server)
    return {
        "subject": one,
        "first": first,
        "chart": charts.chart(points, marks, now) if points else None,
        "marks": marks,
        "entrants": one.entrants,
        "comparison": journal.recall_one(RECORD, record_key(one.subject), Comparison),
        "ratios": pilot_ratios(one.entrants),
    }


def evening(visit: Visit) -> Values:
    return {"squads": {(squad.name, squad.owner): squad for squad in visit.scene.groups[1:]}}


class Rung(NamedTuple):
    points: float
    margin: float
    name: str
    rank: int | None = None  # these two are None for a scripted pilot
    save: SaveInfo | None = None


def ladder(visit: Visit) -> Values:
    """A scripted pilot stands on the page of the first save that it beats, or else on the last."""
    skip = (visit.page - 1) * _ROWS
    before = min(skip, 1)
    saves, total = browsing.strongest(visit.database, skip - before, _ROWS + before)
    rungs = [
        Rung(save.rating.mu, 2 * save.rating.sigma, save.ref, rank, save)
        for rank, save in enumerate(saves, start=skip - before + 1)
        if save.rating
    ]
    paging = _paging(visit, total)
    ceiling = rungs.pop(0).points if before else math.inf
    floor = rungs[-1].points if skip + _ROWS < total else -math.inf
    rungs += [
        Rung(mu, 2 * sigma, name) for name, (mu, sigma) in ANCHORS.items() if floor < mu <= ceiling
    ]
    return paging | {"rungs": sorted(rungs, key=lambda rung: -rung.points)}


def saves(visit: Visit) -> Values:
    search = plain_line(visit.query.get("search", "")[:_LONGEST_SEARCH])
    found, total = browsing.newest(visit.database, search, (visit.page - 1) * _ROWS, _ROWS)
    return _paging(visit, total) | {"saves": found, "search": search}


def _paging(visit: Visit, total: int) -> Values:
    pages = max(math.ceil(total / _ROWS), 1)
    if visit.page > pages:
        raise Missing("The list is not that long.")
    return {"page": visit.page, "pages": pages, "total": total}


def save(visit: Visit) -> Values:
    family = browsing.family(visit.database, visit.query.get("ref", ""))
    if family is None:
        raise Missing("There is no such save.")
    return family._asdict()


VIEWS: dict[str, Callable[[Visit], Values]] = {
    view.__name__: view for view in (now, bots, bot, squad, evening, ladder, saves, save)
}

"""What each view shows: a function from a visit to its template's values."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from neatrumble_server.library import browsing
from neatrumble_server.library.database import Database
from neatrumble_server.library.history import History, Point
from neatrumble_server.library.records import SaveInfo
from neatrumble_server.library.thinning import DAY, HOUR, MINUTE
from neatrumble_server.page import charts
from neatrumble_server.page.scene import Flier, Group, Scene, pilot_ratios, subjects_of
from neatrumble_server.training.ladder.ladder import ANCHORS
from neatrumble_server.training.then_and_now import Comparison
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.text import name_key, plain_line

SPANS = {"hours": 3 * HOUR, "day": DAY, "week": 7 * DAY, "month": 30 * DAY, "all": math.inf}
_ROWS = 40
_CHART_POINTS, _SPARK_POINTS = 160, 24
_LONGEST_SEARCH = 100

Values = dict[str, Any]


class Missing(UserError):
    """What a link leads to is not there."""


def rows_asked(query: Mapping[str, str]) -> slice:
    """The part of a long list that a visitor has turned to."""
    typed = query.get("page", "")
    page = max(int(typed), 1) if typed.isdecimal() and len(typed) < 9 else 1
    return slice((page - 1) * _ROWS, page * _ROWS)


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
    def rows(self) -> slice:
        return rows_asked(self.query)

    def curves(self, subjects: list[Group | Flier], steps: int) -> dict[str, list[Point]]:
        """What is stored, and then the present."""
        now = self.scene.now
        curves = self.history.curves([one.subject for one in subjects], self.since, now, steps)
        for one in subjects:
            if strength := one.strength:
                curves[one.subject].append(Point(now, strength))
        return curves

    def paging(self, total: int) -> Values:
        page, pages = self.rows.stop // _ROWS, max(math.ceil(total / _ROWS), 1)
        if page > pages:
            raise Missing("The list is not that long.")
        return {"page": page, "pages": pages, "total": total}


def now(visit: Visit) -> Values:
    shared = visit.scene.groups[0]
    people = sorted(visit.scene.people, key=lambda person: -person.score)
    return _story(visit, shared) | {
        "players": [person for person in people if person.seat is not None],
        "spectators": [person.name for person in people if person.seat is None],
    }


def bots(visit: Visit) -> Values:
    now, curves = visit.scene.now, visit.curves([*subjects_of(visit.scene.groups)], _SPARK_POINTS)
    firsts = {subject: points[0] for subject, points in curves.items() if points}
    start = max(min((first.time for first in firsts.values()), default=now), visit.since)
    lines = {
        subject: charts.sparkline(charts.held(points, start), start, now)
        for subject, points in curves.items()
    }
    return {"lines": lines, "firsts": firsts, "start": start}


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


def _story(visit: Visit, one: Group | Flier) -> Values:
    """A curve with its marks, and how the subject does against its past and the pilots."""
    points = visit.curves([one], _CHART_POINTS)[one.subject]
    line, marks = charts.held(points, visit.since), visit.history.marks(one.subject, visit.since)
    chart = charts.chart(line, marks, visit.scene.now) if points else None
    flags = chart.flags if chart else [charts.Flag(1, 0, 0, marks)] if marks else []
    return {
        "subject": one,
        "first": points[0] if points else None,
        "chart": chart,
        "flags": flags[::-1],
        "entrants": one.entrants,
        "comparison": _comparison(visit, one),
        "ratios": pilot_ratios(one.entrants),
    }


def _comparison(visit: Visit, one: Group | Flier) -> Comparison | None:
    """A bot's rivals go by its name, which before its curve began was another bot's."""
    found, now = (visit.scene.comparisons or {}).get(one.subject), visit.scene.now
    if found is None or isinstance(one, Group):
        return found
    curve = visit.history.curves([one.subject], 0, now, steps=1)[one.subject]
    began = curve[0].time - MINUTE if curve else now  # it may be saved before it is sampled
    return replace(found, bouts=[bout for bout in found.bouts if bout.then > began])


def deeds(visit: Visit) -> Values:
    """All that was done to a subject, or what was done up to a time."""
    typed = visit.query.get("until", "")
    until = int(typed) / 1000 if typed.isdecimal() and len(typed) < 16 else math.inf
    for one in subjects_of(visit.scene.groups):
        if one.subject == visit.query.get("of"):
            marks = [mark for mark in visit.history.marks(one.subject, 0) if mark.time <= until]
            return visit.paging(len(marks)) | {"subject": one, "marks": marks[::-1][visit.rows]}
    raise Missing("Those bots are not in the game now.")


def evening(visit: Visit) -> Values:
    squads = {(squad.name, squad.owner): squad for squad in visit.scene.groups[1:]}
    return visit.paging(visit.scene.table_rows) | {"squads": squads, "above": visit.rows.start}


def results(visit: Visit) -> Values:
    scene = visit.scene
    return visit.paging(scene.results) | {"heading": "Results", "listed": scene.board.results}


def waiting(visit: Visit) -> Values:
    board = visit.scene.board
    return visit.paging(board.to_come) | {"heading": "To come", "listed": board.waiting}


def cup(_: Visit) -> Values:
    return {}


class Rung(NamedTuple):
    points: float
    margin: float
    name: str
    rank: int | None = None  # these two are None for a scripted pilot
    save: SaveInfo | None = None


def ladder(visit: Visit) -> Values:
    """A scripted pilot stands on the page of the first save that it beats, or else on the last."""
    skip = visit.rows.start
    before = min(skip, 1)
    saves, total = browsing.strongest(visit.database, slice(skip - before, skip + _ROWS))
    rungs = [
        Rung(save.rating.mu, 2 * save.rating.sigma, save.ref, rank, save)
        for rank, save in enumerate(saves, start=skip - before + 1)
        if save.rating
    ]
    paging = visit.paging(total)
    ceiling = rungs.pop(0).points if before else math.inf
    floor = rungs[-1].points if skip + _ROWS < total else -math.inf
    rungs += [
        Rung(mu, 2 * sigma, name) for name, (mu, sigma) in ANCHORS.items() if floor < mu <= ceiling
    ]
    return paging | {"rungs": sorted(rungs, key=lambda rung: -rung.points)}


def saves(visit: Visit) -> Values:
    """All that a search finds, or else the versions of a name, or the relatives of a save."""
    search, database = plain_line(visit.query.get("search", "")[:_LONGEST_SEARCH]), visit.database
    if name := visit.query.get("name"):
        heading, found = f"Versions of {name}", browsing.versions(database, name, visit.rows)
    elif ref := visit.query.get("family"):
        heading, found = f"The family of {ref}", browsing.relatives(database, ref, visit.rows)
    else:
        heading, found = "Saves", browsing.newest(database, search, visit.rows)
    if heading != "Saves" and not found.total:
        raise Missing("There is no such save.")
    return visit.paging(found.total) | {"heading": heading, "saves": found.saves, "search": search}


def save(visit: Visit) -> Values:
    family = browsing.family(visit.database, visit.query.get("ref", ""))
    if family is None:
        raise Missing("There is no such save.")
    return family._asdict()


# Those of the running game keep themselves up to date.
LIVE = (now, bots, bot, squad, deeds, evening, results, waiting, cup)
VIEWS: dict[str, Callable[[Visit], Values]] = {
    view.__name__: view for view in (*LIVE, ladder, saves, save)
}

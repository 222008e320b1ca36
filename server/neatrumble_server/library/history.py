"""A server's history: curves of strength, and marks of who changed what. Both thin with age.

A curve is named by its subject, which is one line of text.
"""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, tuple_, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from neatrumble_server.library.database import Database
from neatrumble_server.library.models import MarkRow, StrengthRow
from neatrumble_server.library.thinning import DAY, HOUR, MINUTE
from neatrumble_shared.wire.text import name_key

# (age, span, how many): past that age, a subject keeps so many rows of each span of time.
_SAMPLES_KEPT = (
    (2 * HOUR, 10 * MINUTE, 1),
    (2 * DAY, HOUR, 1),
    (14 * DAY, 6 * HOUR, 1),
    (90 * DAY, DAY, 1),
)
_MARKS_KEPT = ((2 * HOUR, 10 * MINUTE, 10), (2 * DAY, HOUR, 3), (14 * DAY, DAY, 3))
_MOST_MARKS = 5000  # in one answer


class Point(NamedTuple):
    time: float  # Unix time
    strength: float


class Sample(NamedTuple):
    time: float
    strengths: dict[str, float]  # by subject


class Mark(NamedTuple):
    time: float  # no two of a server's marks share a millisecond
    who: str  # empty for the server
    text: str  # follows the name
    subjects: list[str]


class Renaming(NamedTuple):
    former: str
    subject: str


Change = Sample | Mark | Renaming


def _ms(seconds: float) -> int:
    """Whole numbers divide alike in both databases."""
    return round(seconds * 1000)


def _lines(subjects: Iterable[str]) -> str:
    return "".join(f"\n{subject}" for subject in subjects) + "\n"


class History:
    def __init__(self, database: Database, server: str) -> None:
        self._database, self._server = database, name_key(server)
        self._my_strengths = StrengthRow.server == self._server
        self._my_marks = MarkRow.server == self._server

    def record(self, changes: Iterable[Change]) -> None:
        """Recording the same changes twice does no harm, so a failed write can be tried again."""
        with self._database.writing() as session:
            for change in changes:
                match change:
                    case Sample():
                        self._add_sample(session, change)
                    case Mark(time, who, text, subjects):
                        row = MarkRow(server=self._server, time=_ms(time), who=who, text=text)
                        row.subjects = _lines(subjects)
                        session.merge(row)
                    case Renaming():
                        self._rename(session, change)

    def _add_sample(self, session: Session, sample: Sample) -> None:
        for subject, strength in sample.strengths.items():
            key = {"server": self._server, "subject": subject, "time": _ms(sample.time)}
            session.merge(StrengthRow(**key, strength=strength))

    def _rename(self, session: Session, renaming: Renaming) -> None:
        """The curve takes the place of any that the new name had in the same time."""
        if renaming.former == renaming.subject:
            return
        former, new = (self._my_strengths & (StrengthRow.subject == name) for name in renaming)
        ends = select(func.min(StrengthRow.time), func.max(StrengthRow.time)).where(former)
        first, last = session.execute(ends).one()
        if first is not None:
            session.execute(delete(StrengthRow).where(new, StrengthRow.time.between(first, last)))
            session.execute(update(StrengthRow).where(former).values(subject=renaming.subject))
        was, now = (_lines([name]) for name in renaming)
        marks = update(MarkRow).where(self._my_marks, _names(renaming.former))
        marks = marks.values(subjects=func.replace(MarkRow.subjects, was, now))
        session.execute(marks, execution_options={"synchronize_session": False})

    def thin(self, now: float) -> None:
        with self._database.writing() as session:
            self._thin(session, StrengthRow, StrengthRow.subject, _SAMPLES_KEPT, now)
            self._thin(session, MarkRow, MarkRow.subjects, _MARKS_KEPT, now)

    def _thin(
        self,
        session: Session,
        table: type[StrengthRow | MarkRow],
        subject: InstrumentedAttribute[Any],
        schedule: Iterable[tuple[int, int, int]],
        now: float,
    ) -> None:
        """The first of a span stay, so a curve keeps its beginning."""
        mine = table.server == self._server
        for age, span, count in schedule:
            spans = (subject, table.time // _ms(span))
            place = func.row_number().over(partition_by=spans, order_by=table.time)
            old = select(subject, table.time, place).where(mine, table.time < _ms(now - age))
            name, time, rank = old.subquery().c
            surplus = tuple_(subject, table.time).in_(select(name, time).where(rank > count))
            session.connection().execute(delete(table).where(mine, surplus))

    def curves(
        self, subjects: Collection[str], since: float, step: float
    ) -> dict[str, list[Point]]:
        """Each subject's samples, of which those within one `step` of time are averaged."""
        query = select(
            StrengthRow.subject, func.min(StrengthRow.time), func.avg(StrengthRow.strength)
        ).where(self._my_strengths, StrengthRow.subject.in_(subjects))
        query = query.where(StrengthRow.time >= _ms(since))
        query = query.group_by(StrengthRow.subject, StrengthRow.time // max(_ms(step), 1))
        curves: dict[str, list[Point]] = {subject: [] for subject in subjects}
        with self._database.reading() as session:
            for subject, time, strength in session.connection().execute(query):
                curves[subject].append(Point(time / 1000, strength))
        return {subject: sorted(points) for subject, points in curves.items()}

    def point_at(self, subject: str, time: float) -> Point | None:
        """The last sample up to a time, or else the first of all."""
        query = select(StrengthRow).where(self._my_strengths, StrengthRow.subject == subject)
        before = query.where(StrengthRow.time <= _ms(time)).order_by(StrengthRow.time.desc())
        with self._database.reading() as session:
            for candidates in (before, query.order_by(StrengthRow.time)):
                if row := session.scalar(candidates.limit(1)):
                    return Point(row.time / 1000, row.strength)
        return None

    def marks(self, subject: str, since: float) -> list[Mark]:
        """The marks on one curve, oldest first."""
        query = select(MarkRow.time, MarkRow.who, MarkRow.text)
        query = query.where(self._my_marks, MarkRow.time >= _ms(since), _names(subject))
        with self._database.reading() as session:
            rows = session.execute(query.order_by(MarkRow.time.desc()).limit(_MOST_MARKS)).all()
        return [Mark(time / 1000, who, text, [subject]) for time, who, text in reversed(rows)]


def _names(subject: str) -> ColumnElement[bool]:
    return MarkRow.subjects.contains(_lines([subject]), autoescape=True)

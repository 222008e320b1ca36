"""Named saves a few at a time, at a cost that hardly grows with the library."""

from itertools import islice
from typing import NamedTuple

from sqlalchemy import Select, or_, select
from sqlalchemy.orm import Session

from neatrumble_server.library import save_rows
from neatrumble_server.library.database import Database
from neatrumble_server.library.lineage import generations
from neatrumble_server.library.models import RatingRow, SaveRow
from neatrumble_server.library.names import AUTO
from neatrumble_server.library.ratings import HAS_RATING
from neatrumble_server.library.records import SaveInfo
from neatrumble_server.library.save_rows import IS_AUTOSAVE, IS_PRESENT
from neatrumble_shared.wire.text import name_key

_GENERATIONS = 5  # in each direction
_OF_A_GENERATION = 8


class Listing(NamedTuple):
    saves: list[SaveInfo]
    total: int  # with those before and after


class Generation(NamedTuple):
    saves: list[SaveInfo]  # the newest few
    others: int


class Family(NamedTuple):
    """Both lists begin with the oldest generation."""

    save: SaveInfo
    ancestors: list[Generation]
    descendants: list[Generation]


def newest(database: Database, search: str, skip: int, limit: int) -> Listing:
    """Those whose name, author or note holds `search`."""
    query = select(SaveRow.id).where(~IS_AUTOSAVE, IS_PRESENT)
    if search:
        texts = (text.icontains(search, autoescape=True) for text in (SaveRow.author, SaveRow.note))
        query = query.where(or_(SaveRow.key.contains(name_key(search), autoescape=True), *texts))
    return _listing(database, query.order_by(SaveRow.id.desc()), skip, limit)


def strongest(database: Database, skip: int, limit: int) -> Listing:
    query = select(SaveRow.id).join(RatingRow, HAS_RATING)
    return _listing(database, query.order_by(RatingRow.mu.desc(), SaveRow.id), skip, limit)


def _listing(database: Database, query: Select[int], skip: int, limit: int) -> Listing:
    with database.reading() as session:
        ids = session.connection().scalars(query).all()
        chosen = ids[skip : skip + limit]
        rows = {r.id: r for r in session.scalars(select(SaveRow).where(SaveRow.id.in_(chosen)))}
        return Listing(save_rows.describe(session, [rows[id] for id in chosen]), len(ids))


def family(database: Database, ref: str) -> Family | None:
    """A named save, deleted or not, and its nearest relatives."""
    with database.reading() as session:
        row = save_rows.look_up(session, ref)
        if row is None or row.key.startswith(AUTO):
            return None
        earlier, later = (_relatives(session, row, back) for back in (True, False))
        return Family(save_rows.info_of(session, row), earlier[::-1], later)


def _relatives(session: Session, row: SaveRow, back: bool) -> list[Generation]:
    return [
        Generation(
            save_rows.describe(session, rows[:_OF_A_GENERATION]), len(rows[_OF_A_GENERATION:])
        )
        for rows in islice(generations(session, row, back=back), _GENERATIONS)
    ]

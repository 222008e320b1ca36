"""Where the ladder's ratings are kept. `training.ladder` works them out."""

from msgspec.structs import asdict
from sqlalchemy import func, select

from neatrumble_server.library import save_rows
from neatrumble_server.library.database import Database
from neatrumble_server.library.models import RatingRow, SaveRow
from neatrumble_server.library.records import Rating, SaveInfo
from neatrumble_server.library.save_rows import IS_AUTOSAVE, IS_PRESENT
from neatrumble_shared.rules import RULES_VERSION

HAS_RATING = (RatingRow.save_id == SaveRow.id) & (RatingRow.rules_version == RULES_VERSION)


def unsettled(database: Database, duels: int) -> list[SaveInfo]:
    """Named saves with fewer duels than this under the present rules; the neediest come first."""
    fought = func.coalesce(RatingRow.duels, 0)
    query = select(SaveRow).outerjoin(RatingRow, HAS_RATING).where(~IS_AUTOSAVE, IS_PRESENT)
    query = query.where(fought < duels).order_by(fought, SaveRow.id.desc())
    with database.reading() as session:
        return save_rows.describe(session, session.scalars(query).all())


def nearest(database: Database, mu: float, unlike: str, count: int) -> list[SaveInfo]:
    """The rated saves closest to `mu`, but for those with the digest `unlike`."""
    query = select(SaveRow).join(RatingRow, HAS_RATING).where(SaveRow.digest != unlike)
    query = query.order_by(func.abs(RatingRow.mu - mu), SaveRow.id).limit(count)
    with database.reading() as session:
        return save_rows.describe(session, session.scalars(query).all())


def record(database: Database, ref: str, rating: Rating) -> None:
    """Keep a rating, unless the save has gone or another server got that far first."""
    with database.writing() as session:
        row = save_rows.find(session, ref, or_deleted=True)
        before = session.get(RatingRow, (row.id, RULES_VERSION))
        if not row.deleted and (before is None or before.duels < rating.duels):
            session.merge(RatingRow(save_id=row.id, rules_version=RULES_VERSION, **asdict(rating)))

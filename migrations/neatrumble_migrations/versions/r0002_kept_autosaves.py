"""Autosaves that are kept until somebody deletes them, and where an autosave's bots came from."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("saves", sa.Column("kept", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("saves", sa.Column("provenance", sa.JSON, nullable=False, server_default="{}"))
    # Nothing says which of the earlier autosaves hold work, so keep all that may: those whose bots
    # were replaced, those that ended a run, and those that a named save descends from.
    op.execute(
        """
        UPDATE saves SET kept = TRUE
        WHERE key LIKE 'auto:%' AND NOT deleted AND (
            milestone
            OR id IN (SELECT MAX(id) FROM saves GROUP BY key, run)
            OR id IN (
                SELECT parent_id FROM parents JOIN saves AS child ON child.id = save_id
                WHERE child.key NOT LIKE 'auto:%'
            )
        )
        """
    )

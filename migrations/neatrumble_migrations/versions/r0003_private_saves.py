"""Saves of squads, which a server lets only their owners open."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column(
        "saves", sa.Column("private", sa.Boolean, nullable=False, server_default=sa.false())
    )

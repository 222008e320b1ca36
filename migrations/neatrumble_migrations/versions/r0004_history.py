"""Each server's curves of strength, and the marks on them."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_BIG = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "strengths",
        sa.Column("server", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("time", _BIG, nullable=False),
        sa.Column("strength", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("server", "subject", "time", name="pk_strengths"),
    )
    op.create_table(
        "marks",
        sa.Column("server", sa.Text, nullable=False),
        sa.Column("time", _BIG, nullable=False),
        sa.Column("who", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("subjects", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("server", "time", name="pk_marks"),
    )

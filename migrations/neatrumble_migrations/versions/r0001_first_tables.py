"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_BIG = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "saves",
        sa.Column("id", _BIG, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("version", _BIG, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("added", sa.Double, nullable=False),
        sa.Column("size", _BIG, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("rules_version", _BIG, nullable=False),
        sa.Column("rewards", sa.JSON, nullable=False),
        sa.Column("bots", sa.JSON, nullable=False),
        sa.Column("run", sa.Text, nullable=False),
        sa.Column("milestone", sa.Boolean, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_saves"),
        sa.UniqueConstraint("key", "version", name="uq_saves_key"),
    )
    op.create_index("ix_saves_digest", "saves", ["digest"])
    op.create_table(
        "parents",
        sa.Column("save_id", _BIG, nullable=False),
        sa.Column("parent_id", _BIG, nullable=False),
        sa.PrimaryKeyConstraint("save_id", "parent_id", name="pk_parents"),
        sa.ForeignKeyConstraint(["save_id"], ["saves.id"], name="fk_parents_save_id"),
        sa.ForeignKeyConstraint(["parent_id"], ["saves.id"], name="fk_parents_parent_id"),
    )
    op.create_index("ix_parents_parent_id", "parents", ["parent_id"])
    op.create_table(
        "genomes",
        sa.Column("id", _BIG, nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_genomes"),
        sa.UniqueConstraint("digest", name="uq_genomes_digest"),
    )
    op.create_table(
        "holdings",
        sa.Column("save_id", _BIG, nullable=False),
        sa.Column("genome_id", _BIG, nullable=False),
        sa.PrimaryKeyConstraint("save_id", "genome_id", name="pk_holdings"),
        sa.ForeignKeyConstraint(["save_id"], ["saves.id"], name="fk_holdings_save_id"),
        sa.ForeignKeyConstraint(["genome_id"], ["genomes.id"], name="fk_holdings_genome_id"),
    )
    op.create_index("ix_holdings_genome_id", "holdings", ["genome_id"])
    op.create_table(
        "ratings",
        sa.Column("save_id", _BIG, nullable=False),
        sa.Column("rules_version", _BIG, nullable=False),
        sa.Column("mu", sa.Double, nullable=False),
        sa.Column("sigma", sa.Double, nullable=False),
        sa.Column("duels", _BIG, nullable=False),
        sa.PrimaryKeyConstraint("save_id", "rules_version", name="pk_ratings"),
        sa.ForeignKeyConstraint(["save_id"], ["saves.id"], name="fk_ratings_save_id"),
    )
    op.create_table(
        "log",
        sa.Column("server", sa.Text, nullable=False),
        sa.Column("number", _BIG, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("who", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("server", "number", name="pk_log"),
    )
    op.create_table(
        "state",
        sa.Column("server", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("turn", _BIG, nullable=False),
        sa.Column("value", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("server", "kind", "key", name="pk_state"),
    )

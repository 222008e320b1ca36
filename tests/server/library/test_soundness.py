"""A confirmed save loads, and a backup that is made can be restored."""

import numpy as np
import pytest
from sqlalchemy import select

from neatrumble_server.arena.tally import DAMAGE
from neatrumble_server.library.backup import back_up, restore
from neatrumble_server.library.database import Database, parse_url
from neatrumble_server.library.models import GenomeRow
from neatrumble_shared.errors import UserError
from tests.support.saves import small_bot, whole


def flip_a_bit(library):
    with library.database.writing() as session:
        row = session.scalar(select(GenomeRow).limit(1))
        row.data = row.data[:-2] + bytes([row.data[-2] ^ 1]) + row.data[-1:]


def spoil_weights(bot):
    for genome in bot.champion.genomes:
        genome.links["weight"][0] = np.nan
        vars(genome).pop("digest", None)


def spoil_tallies(bot):
    bot.archive[0].tally[DAMAGE] = np.inf


@pytest.mark.parametrize("name", ["again", "ann"])
def test_sound_bytes_load_and_mend_a_damaged_genome(library, name):
    library.save("ann", [small_bot()])
    good = library.export("ann")[1]
    flip_a_bit(library)
    with pytest.raises(UserError, match="cannot be loaded"):
        library.load("ann")
    library.import_(good, name=name)
    assert (
        whole(library.load(name).bots) == whole(library.load("ann@1").bots) == whole([small_bot()])
    )


def test_a_backup_that_would_not_restore_is_refused_and_spares_the_last(library, home, tmp_path):
    file = tmp_path / "backup.sqlite"
    library.save("ann", [small_bot()])
    back_up(library.database.url, file)
    flip_a_bit(library)
    with pytest.raises(UserError, match=r"no backup was made.*ann@1"):
        back_up(library.database.url, file, force=True)
    assert restore(home.database, file) == 1


@pytest.mark.parametrize("spoil", [spoil_weights, spoil_tallies])
def test_a_save_that_would_not_load_is_not_confirmed(home, spoil):
    spoil(bot := small_bot(name="Odd"))
    with pytest.raises(UserError, match="Odd cannot be saved"):
        home.save("carol", [small_bot(1), bot])
    assert not home.has("carol")


@pytest.mark.parametrize("least, most", [(5e-324, 0.6), (5e-324, 5e-324), (100.0, 100.0)])
def test_the_most_extreme_nudges_breed_bots_that_load(home, least, most):
    bot = small_bot(
        size=8, breeding={"size": 8, "mutation": {"least_nudge": least, "most_nudge": most}}
    )
    bot.refound(*bot.archive[-1][:2])  # which gives the members records to breed by
    for _ in range(3):
        bot.give_birth()
    assert whole(home.load(home.save("odd", [bot]).ref).bots) == whole([bot])


@pytest.mark.parametrize("password", ["top@secret", "top@sec/ret", "t@p@sec?ret", "top@sec:ret"])
def test_no_part_of_a_password_is_shown(password):
    try:
        shown = str(Database(f"postgresql://ann:{password}@127.0.0.1/bots"))  # does not connect
    except UserError as refusal:
        shown = str(refusal)
    assert "sec" not in shown
    assert "%40" in shown


def test_an_escaped_password_and_an_at_in_a_name_or_option_are_understood():
    url = parse_url("postgresql://ann@corp:top%40secret@127.0.0.1/bots?application_name=a@b")
    assert (url.username, url.password, url.host) == ("ann@corp", "top@secret", "127.0.0.1")

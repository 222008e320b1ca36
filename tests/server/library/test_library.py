import pickle
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from neatrumble_server.bots.stored import genomes_of
from neatrumble_server.library import genome_bytes
from neatrumble_server.library.library import Library
from neatrumble_server.library.mixing import mix
from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import RULES_VERSION
from neatrumble_shared.wire.requests import MixPart
from tests.support.saves import digest_of, everything_in, genome_count, small_bot, whole


def test_a_save_comes_back_whole_with_its_label(library, clock):
    bots = [small_bot(1), small_bot(2, name="Rigel", preset="paper")]
    saved = library.save("Friday night", bots, author="Zoë", note="wary", rewards={"kill": 0.5})
    info, loaded = pickle.loads(pickle.dumps(library.load("Friday night")))
    assert whole(loaded) == whole(bots)
    assert info == saved
    assert (info.ref, info.author, info.note) == ("Friday night@1", "Zoë", "wary")
    assert (info.created, info.rules_version) == (clock.now, RULES_VERSION)
    assert (info.digest, info.rewards) == (digest_of(bots), {"kill": 0.5})


def test_a_loaded_bot_evolves_as_if_it_had_never_been_saved(library):
    bot = small_bot()
    library.save("ann", [bot])
    [loaded] = library.load("ann").bots
    for twin in (bot, loaded):
        twin.give_birth()
        twin.give_birth()
    assert whole([loaded]) == whole([bot])
    assert digest_of([bot]) != library.info("ann").digest


def test_saving_again_adds_a_version_and_changes_none(library):
    first = library.save("Café", [small_bot(1)])
    second = library.save("  CAFE\u0301\u200b ", [small_bot(2)])
    assert second.ref == "Café@2"
    assert digest_of(library.load(" café @ 1").bots) == first.digest
    assert library.info("café") == second
    assert library.saves() == [second, first]
    assert library.saves("CAFÉ", limit=1) == [second]


def test_people_opening_and_saving_one_name_at_once_get_a_version_each(database_url):
    bots, start = [small_bot(seed % 2) for seed in range(4)], Barrier(4)

    def save(bot):
        start.wait()
        with Library(database_url, patience=120) as library:
            return library.save("ours", [bot]).version

    with ThreadPoolExecutor(4) as pool:
        versions = list(pool.map(save, bots))
    assert sorted(versions) == [1, 2, 3, 4]
    with Library(database_url) as library:
        for version, bot in zip(versions, bots, strict=True):
            assert whole(library.load(f"ours@{version}").bots) == whole([bot])


def test_genomes_are_stored_once_and_go_with_their_last_save(library):
    shared, own = small_bot(1), small_bot(2)
    library.save("a", [shared])
    library.save("b", [shared, shared, own])
    assert genome_count(library) == len(genomes_of(shared) + genomes_of(own))
    library.delete("b")
    assert genome_count(library) == len(genomes_of(shared))
    assert whole(library.load("a").bots) == whole([shared])
    library.delete("a")
    assert genome_count(library) == 0


def test_a_deleted_version_keeps_its_number_and_its_place_in_the_family(library):
    library.save("ann", [small_bot(1)])
    library.save("ann", [small_bot(2)], parents=["ann"])
    library.branch("ann@2", "bob")
    library.save("stranger", [small_bot(3)])
    with pytest.raises(UserError, match="several versions"):
        library.delete("ann")
    library.delete("ann@2")
    with pytest.raises(UserError, match="ann@2 was deleted"):
        library.load("ann@2")
    assert library.info("ann").version == 1
    assert library.save("ann", [small_bot(4)]).version == 3
    family = [("ann@1", [], False), ("ann@2", ["ann@1"], True), ("bob@1", ["ann@2"], False)]
    for member in ("ann@1", "ann@2", "bob"):
        assert [(s.ref, s.parents, s.deleted) for s in library.lineage(member)] == family


def test_one_bot_of_a_save_can_be_loaded_or_branched_but_not_deleted(library):
    rigel = small_bot(2, name="Rigel")
    library.save("pair", [small_bot(1), rigel])
    assert whole(library.load("pair@1/rigel").bots) == whole([rigel])
    assert library.branch("pair/Rigel", "solo").digest == digest_of([rigel])
    with pytest.raises(UserError, match="did you mean 'Rigel'"):
        library.load("pair/rigl")
    with pytest.raises(UserError, match="one bot cannot be deleted"):
        library.delete("pair/Rigel")


def test_an_owners_saves_are_counted_imports_too(library, home):
    home.save("old", [small_bot(1)])
    library.save("first", [small_bot(2)], owner="token")
    library.import_(home.export("old")[1], owner="token")
    library.save("other", [small_bot(3)], owner="someone else")
    sizes = library.sizes_owned("token")
    assert len(sizes) == 2
    assert min(sizes) > sum(len(genome_bytes.encode(genome)) for genome in genomes_of(small_bot(1)))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        (" ", "1 to 64"),
        ("x" * 65, "1 to 64"),
        ("a@2", "cannot hold '@'"),
        ("../a", "cannot hold '/'"),
        ("auto:main", "cannot hold ':'"),
        ("-a", "must begin"),
        ("Star\u200bter", "built-in"),
        ("ACE", "scripted pilot"),
    ],
)
def test_a_bad_name_is_refused_with_the_reason(home, name, reason):
    with pytest.raises(UserError, match=reason):
        home.save(name, [small_bot()])
    assert home.saves() == []


def test_unknown_saves_are_refused_with_a_hint(library):
    with pytest.raises(UserError, match="the library is empty"):
        library.load("snipers")
    library.save("snipers", [small_bot()])
    for ref, hint in [
        ("sniper", "did you mean 'snipers'"),
        ("snipers@999999999999", "its last is 1"),
        ("snipers@x", "expected NAME"),
    ]:
        with pytest.raises(UserError, match=hint):
            library.load(ref)


def test_a_refused_save_leaves_nothing_behind(library):
    before = everything_in(library)
    with pytest.raises(UserError, match="at most 1000 characters"):
        library.save("ann", [small_bot()], note="x" * 1001)
    with pytest.raises(UserError, match="1 to 64 bots"):
        library.save("ann", [])
    assert everything_in(library) == before


def test_peoples_text_stays_text(library):
    note = "'; DROP TABLE saves; -- 100% <b>\0\x1b\ud800\nnext"
    library.save("o'neil", [small_bot()], note=note, author="a\0b")
    info = library.info("O'Neil")
    assert (info.note, info.author) == ("'; DROP TABLE saves; -- 100% <b> next", "ab")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(name=st.text(max_size=12))
def test_any_name_is_refused_or_found_again(library, name):
    try:
        info = library.save(name, [small_bot(size=2)])
    except UserError:
        return
    assert library.info(name) == library.info(info.ref) == info


def test_what_is_made_from_a_private_save_is_private(library, home):
    library.save("open", [small_bot(1)], owner="ann")
    library.save("reds", [small_bot(2)], owner="ann", private=True)
    library.branch("reds/Vega", "twig", owner="ann")
    mix(library, "blend", [MixPart("open"), MixPart("reds")], owner="ann")
    assert library.private_saves(["ann"]) == {"reds@1", "twig@1", "blend@1"}
    file = library.export("reds")[1]
    assert home.import_(file).private
    assert [library.import_(file, owner=owner).version for owner in ("ann", "laptop")] == [1, 2]
    assert library.private_saves(["laptop", "bob"]) == {"reds@2"}


def test_a_private_parent_decides_the_owner_unless_the_bots_have_changed_hands(library):
    library.save("reds", [small_bot(1)], owner="ann", private=True)
    library.save("child", [small_bot(2)], parents=["reds"])
    library.delete("child")
    library.save("grandchild", [small_bot(3)], owner="cy", parents=["child@1"])
    library.save("handed over", [small_bot(4)], owner="bob", parents=["reds"], private=True)
    assert not library.save("released", [small_bot(5)], parents=["reds"], private=False).private
    assert library.private_saves(["ann"]) == {"reds@1", "child@1", "grandchild@1"}
    assert library.private_saves(["bob"]) == {"handed over@1"}


def test_nothing_is_made_from_two_peoples_private_saves_or_an_unknown_one(library):
    for name, owner in (("reds", "ann"), ("blues", "bob"), ("imported", "")):
        library.save(name, [small_bot(len(name))], owner=owner, private=True)
    before = everything_in(library)
    for other in ("blues", "imported"):
        with pytest.raises(UserError, match=f"reds@1 and {other}@1 are private to different"):
            mix(library, "both", [MixPart("reds"), MixPart(other)])
    with pytest.raises(UserError, match="unknown save"):
        library.save("orphan", [small_bot()], parents=["auto:gone@1"])
    assert everything_in(library) == before
    mix(library, "by an admin", [MixPart("reds"), MixPart("imported")], owner="ann")
    assert library.private_saves(["ann"]) == {"reds@1", "by an admin@1"}

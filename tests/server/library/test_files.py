import hashlib
import struct
import zlib

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neatrumble_server.library import files
from neatrumble_server.library.library import Library
from neatrumble_shared.errors import UserError
from tests.support.saves import everything_in, small_bot, whole


def wrapped(unpacked, version=1):
    """A file built as the manual describes it."""
    body = zlib.compress(unpacked, 1)
    header = b"neatrumble save\n" + struct.pack(">II", version, len(body))
    return header + hashlib.sha256(body).digest() + body


def opened(data):
    return msgspec.msgpack.decode(zlib.decompress(data[56:]))


def edited(data, **changes):
    return wrapped(msgspec.msgpack.encode(opened(data) | changes))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    with Library(f"sqlite:///{tmp_path_factory.mktemp('origin')}/library.sqlite") as origin:
        origin.save("ann", [small_bot(size=2, growth=3)])
        return origin.export("ann")[1]


def test_export_and_import_keep_the_bots_and_the_label(library, home, clock):
    bots = [small_bot(1, growth=5), small_bot(2, name="Rigel", preset="paper")]
    saved = home.save("ann", bots, author="Ann", note="wary", rewards={"fire": -1})
    clock.now += 1000
    assert library.import_(home.export("ann")[1]) == saved
    assert whole(library.load("ann").bots) == whole(bots)
    assert library.export("ann")[1] == home.export("ann")[1]


def test_importing_twice_adds_one_version_and_replaces_none(library, exported):
    own = library.save("ann", [small_bot(7)])
    assert [library.import_(exported).ref for _ in range(2)] == ["ann@2", "ann@2"]
    assert library.info("ann@1") == own


def test_the_same_genomes_under_other_rewards_are_another_version(library, home):
    bot = small_bot()
    library.save("ann", [bot])
    bot.steer({"fire": -1})
    home.save("ann", [bot])
    assert library.import_(home.export("ann")[1]).version == 2


def test_a_save_trained_at_home_finds_its_ancestor_again(library, home):
    library.save("club", [small_bot(1)])
    home.import_(library.export("club")[1], name="mine")
    for seed in (2, 3):
        home.save("mine", [small_bot(seed)], parents=["mine"])
    assert library.import_(home.export("mine")[1]).parents == ["club@1"]


BAD_FILES = {
    "empty": (lambda data: b"", "not a neatrumble save file"),
    "foreign": (lambda data: b"\x80\x04" + data, "not a neatrumble save file"),
    "cut in the header": (lambda data: data[:30], "truncated"),
    "cut in the body": (lambda data: data[:-1], "truncated"),
    "altered": (lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], "altered"),
    "lengthened": (lambda data: data + b"\n", "altered"),
    "newer": (
        lambda data: wrapped(b"anything", version=files.FORMAT_VERSION + 1),
        "newer neatrumble",
    ),
    "oversized": (lambda data: data.ljust(files.MAX_FILE_BYTES + 1), "at most 64 MB"),
    "oversized unpacked": (lambda data: wrapped(bytes(files.MAX_UNPACKED_BYTES + 1)), "128 MB"),
    "wrong digest": (lambda data: edited(data, digest="0" * 64), "do not match its digest"),
    "no genomes": (lambda data: edited(data, genomes=[]), "a genome is missing"),
    "no bots": (lambda data: edited(data, bots=[]), "not a valid save"),
    "bad rewards": (lambda data: edited(data, rewards={"kill": float("nan")}), "between -1 and 1"),
    "a built-in's name": (lambda data: edited(data, name="starter"), "built-in"),
}


def test_a_bad_file_is_refused_with_the_reason_and_changes_nothing(library, exported):
    library.save("ann", [small_bot(7)])
    before = everything_in(library)
    for spoil, reason in BAD_FILES.values():
        with pytest.raises(UserError, match=reason):
            library.import_(spoil(exported))
    assert everything_in(library) == before


@given(data=st.data())
def test_any_altered_byte_is_noticed(exported, data):
    altered = bytearray(exported)
    place = data.draw(st.integers(0, 60) | st.integers(0, len(exported) - 1))
    altered[place] ^= data.draw(st.integers(1, 255))
    with pytest.raises(UserError):
        files.decode(bytes(altered))


@settings(max_examples=300)
@given(data=st.data())
def test_a_file_with_a_good_checksum_and_any_contents_is_read_or_refused(exported, data):
    unpacked = bytearray(zlib.decompress(exported[56:]))
    unpacked[data.draw(st.integers(0, len(unpacked) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        [bot] = files.bots_in(files.decode(wrapped(unpacked)))
    except UserError as refusal:
        assert str(refusal).isprintable()
    else:
        assert len(bot.champion.genomes) == 1


def _places(value, path=()):
    """Every value of a file, but only the first item of each list."""
    yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _places(inner, (*path, key))
    elif isinstance(value, list) and value:
        yield from _places(value[0], (*path, 0))


@settings(max_examples=300)
@given(data=st.data())
def test_a_file_with_any_value_in_any_place_is_read_or_refused(exported, data):
    whole_file = table = opened(exported)
    *path, key = data.draw(st.sampled_from(list(_places(whole_file))[1:]))
    for step in path:
        table = table[step]
    plain = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text()
    own = [table[key]] * 3 if not isinstance(table[key], list) else table[key] * 2
    table[key] = data.draw(plain | st.binary() | st.lists(plain) | st.just(own))
    try:
        bots = files.bots_in(files.decode(wrapped(msgspec.msgpack.encode(whole_file))))
    except UserError as refusal:
        assert str(refusal).isprintable()
    else:
        assert all(bot.champion.genomes for bot in bots)


def test_built_in_saves_are_in_every_library_and_cannot_be_changed(database_url, shipped, exported):
    (shipped / "starter.rumble").write_bytes(exported)
    Library(database_url).close()
    with Library(database_url) as library:
        [info] = library.saves()
        assert (info.ref, info.builtin) == ("starter@1", True)
        with pytest.raises(UserError, match="cannot be deleted"):
            library.delete("starter@1")
        with pytest.raises(UserError, match="cannot be replaced"):
            library.branch("starter", "starter")
        assert library.import_(library.export("starter")[1]) == info


def test_a_later_release_adds_its_starter_beside_the_old(database_url, shipped, exported, home):
    (shipped / "starter.rumble").write_bytes(exported)
    with Library(database_url) as library:
        old, _ = library.info("starter"), library.branch("starter", "mine")
    better = home.save("better", [small_bot(9)])
    for release in (home.export("better")[1], exported):  # then an older server opens it again
        (shipped / "starter.rumble").write_bytes(release)
        with Library(database_url) as library:
            assert (library.info("starter").version, library.info("starter@1")) == (2, old)
            assert library.info("starter").digest == better.digest
            assert library.info("mine").parents == ["starter@1"]

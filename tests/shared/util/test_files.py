import os

import pytest

from neatrumble_shared.errors import UserError
from neatrumble_shared.util import files


def test_reading_stops_at_the_limit(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfone\r\n")
    assert files.read_text(tmp_path / "a", 4) == "one\n"
    assert len(files.read_bytes(tmp_path / "a", 8)) == 8
    for read in (files.read_text, files.read_bytes):
        with pytest.raises(UserError, match="than the limit"):
            read(tmp_path / "a", 3)


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    files.write_file(folder / "a.rumble", b"old")
    with pytest.raises(KeyboardInterrupt), files.replacing(folder / "a.rumble") as scratch:
        scratch.write_bytes(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in folder.iterdir()] == [b"old"]


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes and links")
def test_writing_follows_a_link_and_never_replaces_a_pipe(tmp_path):
    (tmp_path / "link").symlink_to("real")
    files.write_file(tmp_path / "link", b"new")
    assert (tmp_path / "real").read_bytes() == b"new"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UserError, match="pipe or device"):
        files.write_file(tmp_path / "pipe", b"new")
    assert (tmp_path / "pipe").is_fifo()

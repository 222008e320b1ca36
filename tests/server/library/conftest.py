import pytest

from neatrumble_server.library import exchange
from neatrumble_server.library.library import Library
from tests.support.saves import Clock


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    """Stands for the folder of built-in saves, so that libraries start empty."""
    folder = tmp_path / "shipped"
    folder.mkdir()
    monkeypatch.setattr(exchange, "BUILT_IN_FOLDER", folder)
    return folder


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def library(database_url, clock):
    with Library(database_url, clock=clock) as opened:
        yield opened


@pytest.fixture
def home(tmp_path, clock):
    """A second library, or the only one where the kind of database plays no part."""
    with Library(f"sqlite:///{tmp_path}/home/library.sqlite", clock=clock) as opened:
        yield opened

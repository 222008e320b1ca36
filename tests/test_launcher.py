"""When `run.py` installs. `.ci/run` has it install for real."""

import importlib.util
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """The launcher in another checkout, noting what it would install and run."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("launcher", tmp_path / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.installed, module.ran, module.online = [], [], True

    def succeeds(*command):
        if "venv" in command:
            module.PROGRAMS.mkdir(parents=True)
            module.PYTHON.touch()
        if "install" in command:
            module.installed.append(command[-1])
            return module.online
        return True

    module.succeeds = succeeds
    module.become = lambda program, *rest: module.ran.append([program.stem, *rest])
    monkeypatch.chdir(tmp_path)
    return module


def test_each_program_gets_its_arguments_and_installs_only_what_is_missing(launcher):
    for arguments in ([], ["solo"], ["test", "-x"], ["server", "run"], []):
        launcher.main(arguments)
    assert launcher.installed == [".", ".[dev]"]
    menu, solo, tests, server, _ = launcher.ran
    assert (menu, solo) == (["neatrumble"], ["neatrumble", "solo"])
    assert (tests[:3], tests[-1]) == (["python", "-m", "pytest"], "-x")
    assert server == ["neatrumble-server", "run"]


def test_new_pins_install_again(launcher, tmp_path):
    launcher.main([])
    (tmp_path / "constraints.txt").write_text("numpy==9\n")
    launcher.main([])
    assert launcher.installed == [".", "."]


def test_a_failed_installation_is_tried_again(launcher):
    launcher.online = False
    with pytest.raises(SystemExit, match="installation failed"):
        launcher.main([])
    launcher.online = True
    launcher.main([])
    assert (launcher.installed, launcher.ran) == ([".", "."], [["neatrumble"]])

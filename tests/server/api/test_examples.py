"""The examples, and the files in the docs, run as they are written."""

import re
import runpy
import tomllib
from pathlib import Path

import pytest

from neatrumble_server.api import duel, import_network
from neatrumble_server.experiments import ablation, reeder
from neatrumble_server.experiments.variations import varied

ROOT = Path(__file__).parents[3]


def toml_in(page):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return re.findall(r"```toml\n(.*?)```", text, re.DOTALL)


def test_train_and_duel(capsys):
    runpy.run_path(ROOT / "examples" / "train_and_duel.py")
    assert re.findall(r"(\S+) against hunter: \d", capsys.readouterr().out) == [
        "example@1",
        "example@2",
    ]


def test_pettingzoo_agent(capsys):
    runpy.run_path(ROOT / "examples" / "pettingzoo_agent.py")
    kills = re.findall(r"agent_\d: -?\d+ points, (\d+) kills", capsys.readouterr().out)
    assert len(kills) == 3
    assert sum(map(int, kills)) > 0


def test_batched_learning(capsys):
    runpy.run_path(ROOT / "examples" / "batched_learning.py")
    first, *_, last = map(int, re.findall(r"(\d+)% arrive", capsys.readouterr().out))
    assert first < 40 and last > 80


@pytest.mark.parametrize(
    ("page", "module", "count"), [("studies", reeder, 4), ("classroom", ablation, 2)]
)
def test_the_docs_study_files(page, module, count):
    (block,) = (block for block in toml_in(page) if "[setups." in block)
    assert len(set(map(repr, varied(module.STUDY, tomllib.loads(block)).setups.values()))) == count


def test_the_docs_network_file_flies(tmp_path):
    text = (ROOT / "docs" / "networks.md").read_text(encoding="utf-8")
    (path := tmp_path / "gun.json").write_text(re.findall(r"```json\n(.*?)```", text, re.DOTALL)[0])
    assert duel(import_network(path), "miner", minutes=2).b_lost > 0

"""A study's folder. Each run is filed whole as it ends, so an interruption loses none."""

import hashlib
import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from neatrumble_server.experiments.study import Result, Study
from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import RULES_VERSION

_SETTINGS = "settings.json"


def _identity(study: Study[Any], seed: int) -> dict[str, Any]:
    """All that decides a run's result. The count of runs does not, so more can be added later."""
    return {
        "study": study.name,
        "version": version("neatrumble"),
        "rules_version": RULES_VERSION,
        "seed": seed,
        "setups": json.loads(msgspec.json.encode(dict(study.setups))),
    }


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def default_folder(study: Study[Any], seed: int) -> Path:
    """The same command finds the same folder, and other settings find another."""
    return Path("studies") / f"{study.name}-{_hash(_identity(study, seed))[:8]}"


def _outputs(study: Study[Any]) -> list[str]:
    pictures = [f"{picture.file}.png" for picture in study.pictures]
    return ["runs", "runs.csv", "curves.csv", "summary.json", *pictures]


def _write_whole(path: Path, data: bytes) -> None:
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    draft.write_bytes(data)
    draft.replace(path)


class RunStore:
    def __init__(self, folder: Path, study: Study[Any], seed: int) -> None:
        """Start a folder, or open one that holds this very study."""
        self.folder = folder
        identity, settings = _identity(study, seed), folder / _SETTINGS
        if settings.exists():
            self._check(identity)
        elif taken := [name for name in _outputs(study) if (folder / name).exists()]:
            raise UserError(f"{folder / taken[0]} would be overwritten; give another --out")
        folder.mkdir(parents=True, exist_ok=True)
        _write_whole(settings, json.dumps(identity, indent=2).encode() + b"\n")
        (folder / "runs").mkdir(exist_ok=True)

    def _check(self, identity: dict[str, Any]) -> None:
        try:
            found = msgspec.json.decode((self.folder / _SETTINGS).read_bytes(), type=dict)
        except msgspec.DecodeError:
            found = {}
        if differing := [key for key in identity if found.get(key) != identity[key]]:
            raise UserError(
                f"{self.folder} holds a study that differs in {differing[0]!r} (see its"
                f" {_SETTINGS}); repeat that command to resume it, or give another --out"
            )

    def _page(self, setup: str, run: int) -> Path:
        return self.folder / "runs" / f"{_hash(setup)}-{run}.json"

    def read(self, setup: str, run: int) -> Result | None:
        """A run that is missing, or that a power cut left damaged, is run again."""
        try:
            return msgspec.json.decode(self._page(setup, run).read_bytes(), type=Result)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def write(self, setup: str, run: int, result: Result) -> Result:
        """Return the result as it will be read, so that a resumed study reports the same."""
        data = msgspec.json.encode(result, enc_hook=lambda number: number.item())
        filed = msgspec.json.decode(data, type=Result)
        _write_whole(self._page(setup, run), data)
        return filed

"""A study's folder. Each run is filed whole as it ends, so an interruption loses none."""

import hashlib
import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from neatrumble_server.experiments.study import Result, Study
from neatrumble_shared.errors import UserError
from neatrumble_shared.rules import RULES_VERSION
from neatrumble_shared.util.outputs import Outputs

_SETTINGS = "settings.json"
_RUN_FILES = "[0-9a-f]" * 12 + "-[0-9]*.json"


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


class RunStore:
    def __init__(
        self,
        folder: Path,
        study: Study[Any],
        seed: int,
        *,
        force: bool = False,
        inputs: Sequence[str | Path | None] = (),
    ) -> None:
        """Start a folder, or open one that holds this very study. `force` drops another study."""
        self.folder, self.study, self.seed = folder, study, seed
        identity, settings = _identity(study, seed), folder / _SETTINGS
        differing = self._difference(identity) if settings.is_file() else None
        if differing and not force:
            raise UserError(
                f"{folder} holds a study that differs in {differing!r} (see its {_SETTINGS});"
                " repeat that command to resume it, give another --out, or pass --force"
            )
        resumed = settings.is_file() and not differing
        reports = [folder / name for name in ("runs.csv", "curves.csv", "summary.json")]
        reports += [folder / f"{picture.file}.png" for picture in study.pictures]
        earlier = [] if resumed else [*reports, *folder.glob(f"runs/{_RUN_FILES}")]
        self.outputs = Outputs(force=force or resumed, inputs=inputs)
        self.outputs.make_folder(folder)
        for path in dict.fromkeys((settings, *reports, *earlier)):
            self.outputs.check(path)
        self.outputs.make_folder(folder / "runs")
        # Before the settings change, so that no crash can leave these to pass for this study's.
        for path in earlier:
            path.unlink(missing_ok=True)
        self.outputs.write(settings, json.dumps(identity, indent=2).encode() + b"\n")

    def _difference(self, identity: dict[str, Any]) -> str | None:
        try:
            found = msgspec.json.decode((self.folder / _SETTINGS).read_bytes(), type=dict)
        except msgspec.DecodeError:
            found = {}
        return next((key for key in identity if found.get(key) != identity[key]), None)

    def _run_file(self, setup: str, run: int) -> Path:
        return self.folder / "runs" / f"{_hash(setup)}-{run}.json"

    def read(self, setup: str, run: int) -> Result | None:
        """A run that is missing, or that a power cut left damaged, is run again."""
        try:
            return msgspec.json.decode(self._run_file(setup, run).read_bytes(), type=Result)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def write(self, setup: str, run: int, result: Result) -> Result:
        """Return the result as it will be read, so that a resumed study reports the same."""
        data = msgspec.json.encode(result, enc_hook=lambda number: number.item())
        filed = msgspec.json.decode(data, type=Result)
        self.outputs.write(self._run_file(setup, run), data)
        return filed

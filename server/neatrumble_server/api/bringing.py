"""Bringing in a bot from elsewhere: a function, or a network in a file."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from neatrumble_server.api.arguments import checked
from neatrumble_server.api.policy import Policy
from neatrumble_server.api.saves import Save, described, open_library
from neatrumble_server.bots.bot import Bot
from neatrumble_server.bots.factory import blank_bot
from neatrumble_server.bots.match import trial
from neatrumble_server.bots.recipes import PRESETS
from neatrumble_server.bots.skills import Skills
from neatrumble_server.extras import require
from neatrumble_server.library.names import check_save_name, nearest_save_name
from neatrumble_server.networks.foreign import from_neat_python
from neatrumble_server.networks.form import MAX_CHARACTERS, Form, bot_of, read_form
from neatrumble_server.training.cloning import clone
from neatrumble_server.training.executors import InlineExecutor
from neatrumble_server.training.rating import measure_strength
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.files import read_text
from neatrumble_shared.views import PilotFunction, as_function
from neatrumble_shared.wire.text import plain_line


def _saved(bot: Bot, note: str, db: str | None) -> Save:
    measure_strength(bot, InlineExecutor(), 0.0)
    with open_library(db) as library:
        return described(library.save(bot.name, [bot], note=note), [bot], None)


@checked
def imitate(
    function: PilotFunction | Policy, name: str, *, seed: int = 0, db: str | None = None
) -> Save:
    """Fit a network to a pilot function, and save it as a bot's skills."""
    bot = blank_bot(check_save_name(name), *PRESETS["default"], seed)
    brain, likeness = clone(as_function(function), seed)
    bot.set_skills(Skills(brain.layout, brain.genomes), trial(brain, bot.recipe, seed))
    return _saved(
        bot, f"It imitates a function, and does as that would {likeness:.0%} of the time.", db
    )


@checked
def import_network(
    file: str | os.PathLike[str],
    name: str | None = None,
    *,
    sensors: Sequence[str] | None = None,
    frame: str = "target",
    db: str | None = None,
) -> Save:
    """From our JSON or ONNX or, given its sensors, another ONNX model or neat-python's JSON."""
    path, sensors = Path(file), [sensors] if isinstance(sensors, str) else sensors
    name = nearest_save_name(path.stem) if name is None else check_save_name(name)
    text = None if path.suffix.lower() == ".onnx" else read_text(path, MAX_CHARACTERS)
    try:
        bot = bot_of(
            _in_onnx(path, sensors, frame) if text is None else _in_json(text, sensors, frame), name
        )
    except (ValueError, RecursionError) as fault:
        raise UserError(plain_line(f"{path} cannot be imported: {fault}")) from None
    return _saved(bot, f"Imported from {path.name}", db)


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        keys = [key for key, _ in pairs]
        raise UserError(f"{next(key for key in keys if keys.count(key) > 1)!r:.40} is given twice")
    return table


def _in_json(text: str, sensors: Sequence[str] | None, frame: str) -> Form:
    try:
        table = json.loads(text, object_pairs_hook=_table)
    except json.JSONDecodeError as error:
        raise UserError(f"it is not valid JSON: {error}") from None
    if not isinstance(table, dict):
        raise UserError("it holds no network")
    return from_neat_python(table, sensors, frame) if "network_type" in table else read_form(table)


def _in_onnx(path: Path, sensors: Sequence[str] | None, frame: str) -> Form:
    """Ours carry the JSON form, which stands for the graph unless that has been edited."""
    require("onnx", "reading ONNX")
    from neatrumble_server.api.onnx_model import graph_digest
    from neatrumble_server.networks.onnx_import import from_onnx, load_model

    model = load_model(path)
    told = {each.key: each.value for each in model.metadata_props}
    if "network" in told and told.get("graph") == graph_digest(model):
        return _in_json(told["network"], None, frame)
    if model.producer_name == "neatrumble":
        raise UserError("it was edited, or written by an earlier release; export its save again")
    return from_onnx(model, sensors, frame)

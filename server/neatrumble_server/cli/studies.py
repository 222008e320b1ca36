"""The studies of NEAT and of the arena. They take no options beyond those of every study."""

from importlib import import_module
from typing import Any

from neatrumble_server.cli.experiment import study_command

# By the name of the module that has the `STUDY`.
_STUDIES = {
    "reeder": "Reeder et al.: single or modular networks, iterative or ε-greedy selection.",
    "credit": "Do modules learn better from one shared fitness, or each from its own terms?",
    "ablation": "What each part of the default preset is worth, at equal effort.",
    "xor": "XOR, beside neat-python and the published figure.",
    "poles": "Balancing two poles, beside neat-python and the published figure.",
}


def _add(name: str) -> None:
    def design() -> Any:
        return import_module(f"neatrumble_server.experiments.{name}").STUDY

    design.__name__, design.__doc__ = name, _STUDIES[name]
    study_command(design)


for _name in _STUDIES:
    _add(_name)

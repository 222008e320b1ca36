"""The studies of NEAT and of the arena. They take no options beyond those of every study."""

from typing import TYPE_CHECKING, Any

from neatrumble_server.cli.experiment import study_command

if TYPE_CHECKING:
    from neatrumble_server.experiments.study import Study


@study_command
def reeder() -> "Study[Any]":
    """Reeder et al.: single or modular networks, iterative or ε-greedy selection."""
    from neatrumble_server.experiments.reeder import STUDY

    return STUDY


@study_command
def credit() -> "Study[Any]":
    """Do modules learn better from one shared fitness, or each from its own terms?"""
    from neatrumble_server.experiments.credit import STUDY

    return STUDY


@study_command
def ablation() -> "Study[Any]":
    """What each part of the default preset is worth, at equal effort."""
    from neatrumble_server.experiments.ablation import STUDY

    return STUDY


@study_command
def xor() -> "Study[Any]":
    """XOR, beside neat-python and the published figure."""
    from neatrumble_server.experiments.xor import STUDY

    return STUDY


@study_command
def poles() -> "Study[Any]":
    """Balancing two poles, beside neat-python and the published figure."""
    from neatrumble_server.experiments.poles import STUDY

    return STUDY

"""The documented Python interface: see docs/api.md. The PettingZoo environment is in `env`."""

from neatrumble_server.api.fights import duel, train
from neatrumble_server.api.saves import Save, load
from neatrumble_shared.errors import UserError

__all__ = ["Save", "UserError", "duel", "load", "train"]

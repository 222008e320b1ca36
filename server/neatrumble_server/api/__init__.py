"""The documented Python interface: see docs/api.md. The environments have modules of their own."""

from neatrumble_server.api import saves
from neatrumble_server.api.arguments import checked
from neatrumble_server.api.bringing import imitate, import_network
from neatrumble_server.api.courses import course_test
from neatrumble_server.api.fights import duel, train
from neatrumble_server.api.policy import Policy
from neatrumble_server.api.saves import Save
from neatrumble_shared.errors import UserError

__all__ = [
    "Policy",
    "Save",
    "UserError",
    "course_test",
    "duel",
    "imitate",
    "import_network",
    "load",
    "train",
]

load = checked(saves.load)

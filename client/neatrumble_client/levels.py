"""The built-in saves, as levels of difficulty."""

from neatrumble_shared.wire.results import SaveInfo

MATCH_ME = "match-me"  # no save, but `starter` held back to suit the people
LEVELS = {"starter-easy": "Easy", "starter-medium": "Medium", "starter": "Hard"}
SHARED_LEVELS = {MATCH_ME: "Match me", **LEVELS}  # a squad is never held back


def levels_among(saves: list[SaveInfo]) -> list[SaveInfo]:
    """The easiest first."""
    built_in = {save.name: save for save in reversed(saves) if save.builtin}
    return [built_in[name] for name in LEVELS if name in built_in]

"""Optional packages, and what to tell someone who lacks one."""

from importlib.util import find_spec

from neatrumble_shared.errors import UserError

_PACKAGES = {
    "lab": ("matplotlib", "scipy", "neat"),
    "cluster": ("distributed",),
    "env": ("pettingzoo",),
    "onnx": ("onnx",),
}


def require(extra: str, purpose: str) -> None:
    """Call this before long work, so that it does not fail at the end."""
    for package in _PACKAGES[extra]:
        if find_spec(package) is None:
            raise UserError(
                f"{purpose} needs more packages: pip install '.[{extra}]' in the checkout"
            )

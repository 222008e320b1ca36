"""Optional packages, and what to tell someone who lacks one."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from neatrumble_shared.errors import UserError

_PACKAGES = {
    "lab": ("matplotlib", "scipy", "neat"),
    "cluster": ("distributed",),
    "onnx": ("onnx",),
}


def _advice(extra: str) -> str:
    """Windows' command prompt knows only double quotes."""
    return f'pip install ".[{extra}]" in the checkout'


def require(extra: str, purpose: str) -> None:
    """Call this before long work, so that it does not fail at the end."""
    for package in _PACKAGES[extra]:
        if find_spec(package) is None:
            raise UserError(f"{purpose} needs more packages: {_advice(extra)}")


@contextmanager
def importing(extra: str) -> Iterator[None]:
    """For the imports of a module that people's programs import."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}: {_advice(extra)}", name=error.name) from None

"""`neatrumble-server`: gathers the commands, and turns refusals into one plain line.

A command is a module of this package with a `register(app)` function.
"""

import pkgutil
import sys
from importlib import import_module

import typer

from neatrumble_server import cli
from neatrumble_shared.errors import UserError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _describe() -> None:
    """Host an arena, train bots, and look after the library of saves."""


def main() -> None:
    for found in pkgutil.iter_modules(cli.__path__):
        module = import_module(f"{cli.__name__}.{found.name}")
        if hasattr(module, "register"):
            module.register(app)
    try:
        app()
    except UserError as refusal:
        sys.exit(f"error: {refusal}")

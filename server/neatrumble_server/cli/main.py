"""`neatrumble-server`: gathers the commands, and turns refusals into one plain line."""

import sys

import typer

from neatrumble_shared.errors import UserError

app = typer.Typer(
    help="Host an arena, train bots, and look after the library of saves.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app()
    except UserError as refusal:
        sys.exit(f"error: {refusal}")

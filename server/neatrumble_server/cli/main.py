"""`neatrumble-server`: gathers the commands, and turns refusals into one plain line."""

import sys

import typer

from neatrumble_server.cli import (
    cluster,
    courses,
    duel,
    fsm,
    library,
    maps,
    run,
    studies,
    tournament,
    train,
)
from neatrumble_server.platforms import signal_console_close
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.streams import print_utf8

_HELP = "Host an arena, train bots, and look after the library of saves."

app = typer.Typer(
    help=_HELP, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for _command in (duel.duel, maps.maps, run.run, tournament.tournament, train.train):
    app.command()(_command)
for _group in (cluster.group, courses.group, studies.group, fsm.group, library.group):
    app.add_typer(_group)


def main() -> None:
    print_utf8()
    signal_console_close()
    try:
        app(windows_expand_args=False)  # which would spoil a `$` or `%` in a code or a password
    except UserError as refusal:
        sys.exit(f"error: {refusal}")

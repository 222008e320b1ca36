"""`neatrumble-server library`: working on saves from the terminal."""

from collections.abc import Callable

import typer

from neatrumble_server.cli.library import browse, change, servers, transfer

_COMMANDS: dict[str, Callable[..., None]] = {
    "list": browse.list_saves,
    "show": browse.show,
    "lineage": browse.lineage,
    "ladder": browse.ladder,
    "branch": change.branch,
    "mix": change.mix,
    "delete": change.delete,
    "export": transfer.export,
    "import": transfer.import_save,
    "backup": transfer.backup,
    "restore": transfer.restore,
    "autosaves": servers.autosaves,
    "rollback": servers.rollback,
    "log": servers.log,
}


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="List, mix, share, back up and roll back saves.")
    for name, command in _COMMANDS.items():
        group.command(name)(command)
    app.add_typer(group, name="library")

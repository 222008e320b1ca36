"""`neatrumble-server library`: working on saves from the terminal."""

import typer

from neatrumble_server.cli.library import browse, change, servers, transfer

_HELP = "List, mix, share, back up and roll back saves."

group = typer.Typer(name="library", no_args_is_help=True, help=_HELP)
for _command in (
    *(browse.list_, browse.show, browse.lineage, browse.ladder),
    *(change.branch, change.mix, change.delete),
    *(transfer.export, transfer.import_, transfer.draw, transfer.backup, transfer.restore),
    *(servers.autosaves, servers.rollback, servers.log),
):
    group.command(_command.__name__.removesuffix("_"))(_command)

"""The commands that work on a running server from a terminal."""

import typer

from neatrumble_client.commands import admin, certificates, saves, training


def register(app: typer.Typer) -> None:
    panels = {"Training": training, "Saves": saves, "For admins": admin, "Servers": certificates}
    for panel, module in panels.items():
        for command in module.COMMANDS:
            app.command(rich_help_panel=panel)(command)

"""The commands that work on a running server from a terminal."""

import typer

from neatrumble_client.commands import admin, saves, training


def register(app: typer.Typer) -> None:
    for panel, module in (("Training", training), ("Saves", saves), ("For admins", admin)):
        for command in module.COMMANDS:
            app.command(rich_help_panel=panel)(command)

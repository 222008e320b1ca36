"""`neatrumble`: the window, and the commands that talk to a server from a terminal."""

import os
import sys
from typing import Annotated

import typer

from neatrumble_client.commands import (
    admin,
    certificates,
    challenges,
    cups,
    grounds,
    page,
    playing,
    replays,
    saves,
    squads,
    training,
)
from neatrumble_client.commands.console import Force, QuitAfter, Screenshot
from neatrumble_client.replay_command import replay
from neatrumble_shared.errors import UserError
from neatrumble_shared.scenarios import Mode
from neatrumble_shared.util.streams import print_utf8

# Left alone, pygame prints a greeting, SDL ignores the click that focuses a window, and Windows
# blurs the picture on a dense screen.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Name = Annotated[str | None, typer.Option(help="Your name. Default: the one that you used last.")]
# The server reads NEATRUMBLE_DB itself, which keeps a password in it off the command line.
Database = Annotated[
    str | None,
    typer.Option(
        "--db", help="SQLAlchemy URL. Default: NEATRUMBLE_DB, or SQLite in your data folder."
    ),
]
NoDiscovery = Annotated[
    bool, typer.Option("--no-discovery", help="Neither look for games on the LAN nor announce one.")
]


@app.callback(invoke_without_command=True)
def menu(context: typer.Context, db: Database = None, no_discovery: NoDiscovery = False) -> None:
    """Fight among evolving bots, and train them. With no command, open the menu."""
    if context.invoked_subcommand is None:
        from neatrumble_client.launch import Launch

        Launch(db=db, discovery=not no_discovery).menu()


@app.command()
def solo(
    context: typer.Context,
    name: Name = None,
    db: Database = None,
    origin: Annotated[
        str | None,
        typer.Option(
            "--from",
            help="match-me, starter-easy, starter-medium, starter, blank, a save or a "
            "machine's FILE.toml. Default: carry on with your last bots, or else match-me.",
        ),
    ] = None,
    bots: Annotated[int | None, typer.Option(min=0, help="How many bots.")] = None,
    map: Annotated[
        str | None, typer.Option(metavar="NAME|FILE.toml", help="Default: the last, or open.")
    ] = None,
    mode: Annotated[Mode | None, typer.Option(case_sensitive=False, help="Default: free.")] = None,
    hero: Annotated[bool, typer.Option("--hero", help="The same as --mode hero.")] = False,
    quit_after: QuitAfter = None,
    screenshot: Screenshot = None,
    force: Force = False,
    no_discovery: NoDiscovery = False,
) -> None:
    """Play on a server of your own that nobody else can reach."""
    from neatrumble_client.launch import Launch

    outer = context.find_root().params
    if hero and mode not in (None, "hero"):
        raise UserError(f"--hero is a mode too: give either it or --mode {mode}")
    given = {"--from": origin, "--bots": bots, "--map": map}
    options = [f"{option}={value}" for option, value in given.items() if value is not None]
    options += ["--afresh"] * (origin is not None)
    discovery = not (no_discovery or outer["no_discovery"])
    launch = Launch(name, db or outer["db"], discovery, quit_after, screenshot, force)
    launch.solo(options, "hero" if hero else mode or "free")


@app.command()
def join(
    context: typer.Context,
    address: Annotated[
        str, typer.Argument(help="host, host:port, or a ws:// or wss:// URL. Default: choose one.")
    ] = "",
    code: Annotated[
        str | None, typer.Option(envvar="NEATRUMBLE_CODE", help="The join or admin code.")
    ] = None,
    name: Name = None,
    watch: Annotated[bool, typer.Option("--watch", help="Come as a spectator.")] = False,
    quit_after: QuitAfter = None,
    screenshot: Screenshot = None,
    force: Force = False,
    no_discovery: NoDiscovery = False,
) -> None:
    """Play on somebody's server."""
    from neatrumble_client.launch import Launch

    outer = context.find_root().params
    discovery = not (no_discovery or outer["no_discovery"])
    Launch(name, outer["db"], discovery, quit_after, screenshot, force).join(address, code, watch)


app.command(rich_help_panel="Replays")(replay)
for _module in (
    playing,
    training,
    squads,
    challenges,
    grounds,
    saves,
    replays,
    page,
    admin,
    certificates,
):
    app.add_typer(_module.panel.app)
_CUP = "A contest of trainers: all begin alike, and have the same budget."
app.add_typer(cups.panel.app, name="cup", help=_CUP, rich_help_panel="Challenges")


def main() -> None:
    print_utf8()
    try:
        # On Windows, Typer would expand the `$`, `%`, `*` and `?` in a code, a name or a note.
        app(prog_name="neatrumble", windows_expand_args=False)
    except UserError as refusal:
        sys.exit(f"error: {refusal}")

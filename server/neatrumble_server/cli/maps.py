"""`neatrumble-server maps`."""

from typing import Annotated

import typer

from neatrumble_server.cli.options import Json, report
from neatrumble_shared.util.tables import columns


def maps(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE.toml]...", help="Check these maps, and list them instead."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the maps that come with the game, or check that your own can be played."""
    from neatrumble_shared.map_files import load_map, shipped_maps

    listed = [load_map(source) for source in files or shipped_maps()]
    rows = [
        (
            map.name,
            f"{map.size:g}",
            len(map.walls),
            map.description,
        )
        for map in listed
    ]
    report(listed, columns(("name", "size", "walls", "about"), rows), as_json)

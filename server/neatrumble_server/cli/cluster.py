"""`cluster`: the keys, scheduler and workers behind `--scheduler`."""

from pathlib import Path
from typing import Annotated

import typer

from neatrumble_server.cli.options import Json, Workers, report
from neatrumble_server.extras import require

group = typer.Typer(name="cluster", no_args_is_help=True)
_Address = Annotated[
    str,
    typer.Argument(
        metavar="ADDRESS",
        help="The scheduler's HOST:PORT. Beyond loopback, set NEATRUMBLE_CLUSTER_KEYS.",
    ),
]
_HERE = "127.0.0.1:8786"


@group.callback()
def _describe() -> None:
    """Spread training, studies and tournaments over several machines."""
    require("cluster", "a cluster")


@group.command()
def keys(folder: Path) -> None:
    """Make the certificates for mutual TLS. Whoever has them can run code on the cluster."""
    from neatrumble_server.training.cluster.executor import KEYS_VARIABLE
    from neatrumble_server.training.cluster.keys import make_keys

    print(f"{'Made' if make_keys(folder) else 'Kept the'} keys in {folder}.")
    print(f"Copy that folder to each machine, and set {KEYS_VARIABLE} to it.")


@group.command()
def scheduler(address: _Address = _HERE) -> None:
    """Run the scheduler, which hands out the work."""
    from neatrumble_server.training.cluster.executor import endpoint
    from neatrumble_server.training.cluster.nodes import run_scheduler

    run_scheduler(endpoint(address), lambda place: print(f"Listening on {place.url}", flush=True))


@group.command()
def worker(address: _Address = _HERE, workers: Workers = None) -> None:
    """Lend this machine's cores to a scheduler."""
    from neatrumble_server.platforms import core_count
    from neatrumble_server.training.cluster.executor import endpoint
    from neatrumble_server.training.cluster.nodes import run_workers

    place, count = endpoint(address), workers or core_count()
    print(f"Joining {place.url}", flush=True)
    run_workers(place, count, lambda: print(f"{count} worker(s) ready", flush=True))


@group.command()
def status(address: _Address = _HERE, as_json: Json = False) -> None:
    """List a scheduler's workers. Fails if it does not answer."""
    from neatrumble_server.training.cluster.executor import endpoint, reach

    place = endpoint(address)
    with reach(place) as client:
        workers = sorted(client.nthreads())
    text = "\n".join([f"{place.url} has {len(workers)} worker(s)", *workers])
    report({"scheduler": place.url, "workers": workers}, text, as_json)

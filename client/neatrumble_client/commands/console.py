"""What the terminal commands share: their options, one request, and printing."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import typer

from neatrumble_client.net.connection import Connection
from neatrumble_shared.util.files import read_text
from neatrumble_shared.wire.limits import MAX_MACHINE_CHARACTERS
from neatrumble_shared.wire.requests import Answer, Request, SaveMachine
from neatrumble_shared.wire.results import Done, Outcome
from neatrumble_shared.wire.text import plain_line

Address = Annotated[str, typer.Argument(help="host, host:port, or a ws:// or wss:// URL.")]
Code = Annotated[str, typer.Option(envvar="NEATRUMBLE_CODE", help="The join or admin code.")]
Name = Annotated[
    str | None,
    typer.Option("--name", help="Yours, for the log. Default: the one you last played as."),
]
Bot = Annotated[str | None, typer.Option(help="Only this bot.")]
Squad = Annotated[str | None, typer.Option(help="This squad, in place of the shared bots.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if there is one.")]
QuitAfter = Annotated[
    float | None, typer.Option(min=0, metavar="SECONDS", help="Quit after showing it this long.")
]
Screenshot = Annotated[
    Path | None, typer.Option(dir_okay=False, help="Save the last frame as this PNG file.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]


class Server(NamedTuple):
    """What every command that talks to one is given."""

    address: Address
    code: Code = ""
    name: Name = None
    as_json: Json = False

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        address, code, name, _ = self
        with Connection(address, code=code, name=name, role="console", reconnect=False) as link:
            link.wait_ready()
            yield link

    def ask(self, request: Request[Answer]) -> Answer:
        with self.connect() as link:
            return link.request(request).result()

    def saved(self, ref: str) -> str:
        """A state machine's file stands for a save, which the server is asked to make of it."""
        if not ref.strip().lower().endswith(".toml"):
            return ref
        path = Path(ref.strip()).expanduser()
        return self.ask(SaveMachine(path.stem, read_text(path, MAX_MACHINE_CHARACTERS))).ref

    def change(self, request: Request[Done]) -> None:
        done = self.ask(request)
        self.show(done, plain_line(done.text) or "nothing changed")

    def show(self, result: object, *lines: str) -> None:
        show(result, "\n".join(lines), self.as_json)


class Panel:
    """Commands that `--help` lists together."""

    def __init__(self, title: str) -> None:
        self.app = typer.Typer()
        self.add = self.app.command(rich_help_panel=title)

    def command(self, run: Callable[..., None], *, named: bool = True) -> None:
        """Add one whose first parameter is a `Server`. Typer reads options off the signature."""

        def command(**given: Any) -> None:
            server = Server(**{key: given.pop(key) for key in Server._fields if key in given})
            run(server, **given)

        address, code, name, as_json = signature(Server).parameters.values()
        _, *own = signature(run).parameters.values()
        options = (code, name, as_json) if named else (code, as_json)
        command.__name__, command.__doc__ = run.__name__.rstrip("_"), run.__doc__
        command.__signature__ = Signature([address, *own, *options])  # type: ignore[attr-defined]
        self.add(command)

    def query(self, run: Callable[..., None]) -> None:
        """Add one that leaves nothing in the log, and so takes no `--name`."""
        self.command(run, named=False)


def show(result: object, text: str, as_json: bool) -> None:
    print(json.dumps(_untagged(msgspec.to_builtins(result))) if as_json else text)
    if isinstance(result, Outcome) and result.unstored:
        print(f"warning: {plain_line(result.unstored)}", file=sys.stderr)


def _untagged(value: object) -> object:
    if isinstance(value, list):
        return [_untagged(item) for item in value]
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if key != "type"}
    return value


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds))

"""The commands that need the admin code."""

import re
from typing import Annotated, Literal

import typer

from neatrumble_client.commands.console import Address, Code, Json, Name, ask, order, show
from neatrumble_client.commands.saves import Save
from neatrumble_shared.errors import UserError
from neatrumble_shared.util.tables import columns
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.limits import MAX_SPEED

Person = Annotated[str, typer.Argument(help="Their name, as `status` shows it.")]
Reason = Annotated[str, typer.Option(help="Shown to them, and kept in the log.")]
NewCode = Annotated[str | None, typer.Option(help='A new one; "" makes one up.')]
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def kick(
    address: Address,
    person: Person,
    reason: Reason = "",
    code: Code = "",
    name: Name = None,
    as_json: Json = False,
) -> None:
    """Drop somebody, who can join again."""
    order(address, code, name, requests.Kick(person, False, reason), as_json)


def ban(
    address: Address,
    person: Person,
    reason: Reason = "",
    code: Code = "",
    name: Name = None,
    as_json: Json = False,
) -> None:
    """Drop somebody, and keep them out."""
    order(address, code, name, requests.Kick(person, True, reason), as_json)


def unban(
    address: Address, person: Person, code: Code = "", name: Name = None, as_json: Json = False
) -> None:
    """Lift a ban."""
    order(address, code, name, requests.Unban(person), as_json)


def bans(address: Address, code: Code = "", as_json: Json = False) -> None:
    """List who is banned."""
    names = ask(address, code, None, requests.ListBans()).names
    show(names, [columns((), ([name] for name in names)) or "nobody is banned"], as_json)


def lock(address: Address, code: Code = "", name: Name = None, as_json: Json = False) -> None:
    """Let only admins change the bots."""
    order(address, code, name, requests.Lock(True), as_json)


def unlock(address: Address, code: Code = "", name: Name = None, as_json: Json = False) -> None:
    """Let every player change the bots."""
    order(address, code, name, requests.Lock(False), as_json)


def pace(
    address: Address,
    speed: Annotated[int, typer.Argument(min=0, max=MAX_SPEED, help="Times real time; 0 pauses.")],
    code: Code = "",
    name: Name = None,
    as_json: Json = False,
) -> None:
    """Pause or fast-forward the game."""
    order(address, code, name, requests.SetPace(speed), as_json)


def practice(
    address: Address,
    share: Annotated[float, typer.Argument(min=0, max=1, help="Of the time; 0 stops it.")],
    code: Code = "",
    name: Name = None,
    as_json: Json = False,
) -> None:
    """Cap or stop the bots' practice."""
    order(address, code, name, requests.SetPractice(share), as_json)


def mode(
    address: Address,
    mode: Annotated[Literal["free", "hero"], typer.Argument(case_sensitive=False)],
    code: Code = "",
    name: Name = None,
    as_json: Json = False,
) -> None:
    """Switch between free-for-all and hero and swarm."""
    order(address, code, name, requests.SetMode(mode), as_json)


def codes(
    address: Address,
    new_code: NewCode = None,
    new_admin_code: NewCode = None,
    code: Code = "",
    name: Name = None,
    as_json: Json = False,
) -> None:
    """Show or change the join code and the admin code."""
    found = ask(address, code, name, requests.SetCodes(new_code, new_admin_code))
    rows = [("Join code:", found.code), ("Admin code:", found.admin_code)]
    show(found, [columns((), rows)], as_json)


def rollback(
    address: Address,
    age: Annotated[str, typer.Argument(help="How far back, such as 90s, 20m, 8h or 2d.")],
    code: Code = "",
    name: Name = None,
    as_json: Json = False,
) -> None:
    """Go back to an autosave. The present bots are saved first."""
    typed = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) *([smhd])", age.strip().lower())
    if typed is None:
        raise UserError(f"expected an age such as 90s, 20m, 8h or 2d, not {age[:40]!r}")
    order(address, code, name, requests.RollBack(float(typed[1]) * _UNITS[typed[2]]), as_json)


def delete(
    address: Address, save: Save, code: Code = "", name: Name = None, as_json: Json = False
) -> None:
    """Delete one version of a save."""
    order(address, code, name, requests.Delete(save), as_json)


COMMANDS = (kick, ban, unban, bans, lock, unlock, pace, practice, mode, codes, rollback, delete)

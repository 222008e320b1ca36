"""Watching and steering the bots from a terminal."""

from collections.abc import Iterator
from typing import Annotated

import typer

from neatrumble_client.commands.console import Bot, Panel, Server, Squad, timestamp
from neatrumble_client.commands.playing import describe_round
from neatrumble_client.commands.squads import squad_table
from neatrumble_shared.advice import parse_rule
from neatrumble_shared.rewards import TEMPERAMENTS, parse_rewards
from neatrumble_shared.strength import strength_text
from neatrumble_shared.util.tables import columns
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Status
from neatrumble_shared.wire.text import plain_line

panel = Panel("Training")


@panel.query
def status(server: Server) -> None:
    """Show what a server is doing."""
    found = server.ask(requests.GetStatus())
    server.show(found, *_describe(found))


def _describe(found: Status) -> Iterator[str]:
    states = {
        f"{found.mode} mode": found.mode != "free",
        f"map {found.map}": found.map != "open",
        "paused": found.speed == 0,
        "a challenge is being played": found.challenge,
        f"{found.speed} times real time": found.speed > 1,
        "Match me": any(bot.matched for bot in found.bots),
        "locked": found.locked,
        f"practice {found.practice:.0%} of the time": found.practice < 1,
        f"NOT SAVING: {found.trouble}": found.trouble,
    }
    facts = [f"tick {found.tick}", f"{found.practised:,.0f} arena-hours of practice"]
    yield plain_line(f"{found.server}: {', '.join(facts + [s for s in states if states[s]])}")
    yield from describe_round(found.round)
    yield plain_line(f"Page: {found.page}")
    players = [f"{p.name} ({p.score}{'' if p.connected else ', away'})" for p in found.players]
    watching = [person.name for person in found.spectators]
    for title, names in (("Flying", players), ("Watching", watching), ("Partners", found.partners)):
        if names:
            yield plain_line(f"{title}: {', '.join(names)}")
    yield ""
    dials = [
        (name, f"{found.rewards[name]:+.2f}", _amount(reading.asked), _amount(reading.measured))
        for name, reading in found.dials.items()
    ]
    yield columns(("Style", "Slider", "Asked", "Measured"), dials)
    yield ""
    payments = [
        (name, f"{value:+.2f}", f"{found.behaviour[name]:.3f}")
        for name, value in found.rewards.items()
        if name not in found.dials
    ]
    yield columns(("Payment", "Slider", "Behaviour"), payments)
    yield ""
    bots = [
        (
            b.name,
            b.score,
            ", ".join(species.name for species in b.species),
            f"{b.practised:.1f}",
            strength_text(b.strength, b.worst_against, b.worst_ratio),
            b.owner,
        )
        for b in found.bots
    ]
    yield columns(("Bot", "Score", "Species", "Arena-hours", "Strength", "Owner"), bots)
    if taught := dict.fromkeys(line for bot in found.bots for line in bot.taught):
        yield from ("", *map(plain_line, taught))
    if found.squads:
        yield from ("", squad_table(found.squads))


def _amount(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


@panel.command
def steer(
    server: Server,
    changes: Annotated[
        list[str] | None, typer.Argument(metavar="TERM=VALUE...", help="Each from -1 to 1.")
    ] = None,
    preset: Annotated[str | None, typer.Option(help=f"{', '.join(TEMPERAMENTS)}.")] = None,
    bot: Bot = None,
    squad: Squad = None,
) -> None:
    """Move sliders, such as speed=-0.5."""
    server.change(requests.Steer(parse_rewards(changes or []), bot, preset, squad))


@panel.command
def advise(
    server: Server,
    text: Annotated[list[str], typer.Argument(help='Such as "when shield is low, back off".')],
    pin: Annotated[bool, typer.Option("--pin", help="Evolution may not change it.")] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take this rule back.")] = False,
    bot: Bot = None,
    squad: Squad = None,
) -> None:
    """Give the bots a rule, which they follow at once."""
    server.change(requests.Advise(str(parse_rule(" ".join(text))), bot, squad, pin, withdraw))


@panel.query
def test_fight(
    server: Server,
    against: Annotated[str, typer.Option(help="A squad, a save or a scripted pilot.")] = "starter",
    bot: Bot = None,
    squad: Squad = None,
) -> None:
    """Quietly fight a rival, and the same bots as they were before the last change."""
    tested = server.ask(requests.TestFight(bot, squad, server.saved(against)))
    offer = ["`neatrumble undo` takes that change back."] * (tested.change_verdict < 0)
    server.show(tested, plain_line(tested.text), *offer)


@panel.command
def undo(server: Server, squad: Squad = None) -> None:
    """Take back the last load, advice or move of the sliders."""
    server.change(requests.Undo(squad))


@panel.command
def match_me(
    server: Server,
    off: Annotated[bool, typer.Option("--off", help="Let them do their best.")] = False,
) -> None:
    """Hold the shared bots back, so that each person gets about a kill for a death."""
    server.change(requests.MatchMe(not off))


@panel.query
def log(
    server: Server,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many of the last lines.")] = 50,
) -> None:
    """Show who steered, saved, loaded or kicked."""
    entries = server.ask(requests.ReadLog(limit)).entries
    rows = [(timestamp(e.time), e.who or "The server", e.text) for e in entries]
    server.show(entries, columns((), rows))

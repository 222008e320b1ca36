"""A round as it goes: the teams' scores, the countdown, each wave, and the standings."""

import math
from collections.abc import Sequence

from pygame import FRect

from neatrumble_client.panels.scores import badge, leaders
from neatrumble_client.state.game_view import GameView
from neatrumble_client.state.timeline import RenderState, ShipView
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.scenarios import COUNTDOWN, DEFENDERS, STANDINGS
from neatrumble_shared.wire.snapshot import RoundState

BAR_HEIGHT = 58
_LISTED = 8
_ROW = 26
_UNITS = {"hill": "s", "elimination": "flying", "waves": "left"}


def draw_round(ui: Ui, view: FRect, game: GameView, state: RenderState) -> None:
    round_ = state.snapshot.state
    if round_.phase == STANDINGS:
        _draw_standings(ui, view, game, state)
        return
    if game.roster.teams:
        _draw_bar(ui, view, game, state)
    if round_.phase == COUNTDOWN:
        _draw_call(ui, view, str(_seconds(round_.wait)), *_briefing(game, round_))
    elif round_.wave and round_.wait:
        _draw_call(ui, view, f"Wave {round_.wave}", _wave_note(game, round_))


def _seconds(ticks: int) -> int:
    return math.ceil(ticks / TICK_RATE)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _draw_bar(ui: Ui, view: FRect, game: GameView, state: RenderState) -> None:
    round_ = state.snapshot.state
    box = FRect(0, 0, 420, BAR_HEIGHT - 6).move_to(midtop=(view.centerx, 12))
    ui.box(box, theme.GLASS, theme.EDGE, 10)
    left, middle, right = split(box.inflate(-24, -12), 1, 0.9, 1, gap=10)
    for team, cell in enumerate((left, right), start=1):
        _draw_team(ui, cell, game, round_, team)
    title = f"Round {state.snapshot.round + 1}"
    if round_.wave:
        title = f"Wave {round_.wave}" + f" of {game.roster.winning_score}" * bool(
            game.roster.winning_score
        )
    elif (ticks := state.snapshot.round_ticks_left) is not None:
        title = "{}:{:02}".format(*divmod(_seconds(ticks), 60))
    ui.text(title, (middle.centerx, middle.y + 11), 16, bold=True, anchor="center", room=middle.w)
    note, colour = _situation(game, round_)
    ui.text(note, (middle.centerx, middle.bottom - 7), 11, colour, anchor="center", room=middle.w)


def _situation(game: GameView, round_: RoundState) -> tuple[str, theme.Colour]:
    if round_.holder:
        return f"{game.team_name(round_.holder)} has the hill", game.team_colour(round_.holder)
    if round_.hill:
        return "Nobody has the hill", theme.MUTED
    return "Rounds {} : {}".format(*round_.wins), theme.MUTED


def _draw_team(ui: Ui, cell: FRect, game: GameView, round_: RoundState, team: int) -> None:
    colour, score = game.team_colour(team), round_.scores[team - 1]
    name = game.team_name(team) + " (you)" * (team == game.own_team)
    y = cell.y + 13
    figure = ui.text(str(score), (cell.right, y), 22, colour, bold=True, anchor="midright")
    ui.text(name, (cell.x, y), 13, colour, bold=True, room=figure.x - cell.x - 4)
    track = FRect(cell.x, cell.bottom - 9, cell.w, 5)
    if round_.goal in ("elimination", "waves"):
        ui.text("ships left", (cell.right, track.centery), 11, theme.MUTED, anchor="midright")
    elif game.roster.winning_score:
        ui.fill(track, theme.RAISED)
        ui.fill(
            FRect(track.topleft, (track.w * min(score / game.roster.winning_score, 1), 5)), colour
        )


def _briefing(game: GameView, round_: RoundState) -> list[str]:
    target = game.roster.winning_score
    aim = {
        "kills": f"The first to {target} wins.",
        "team_kills": f"Destroy {target} of their ships." if target else "Destroy their ships.",
        "hill": "Outnumber them on the hill" + f" for {target} seconds" * bool(target) + ".",
        "elimination": "The last side flying wins.",
        "waves": f"Beat {_count(target, 'wave')} of bots."
        if target
        else "Last as long as you can.",
    }[round_.goal]
    if game.own_team and round_.goal != "waves":
        return [f"You fly for {game.team_name(game.own_team)}.", aim]
    return [aim]


def _wave_note(game: GameView, round_: RoundState) -> str:
    lives, attackers = round_.scores
    if all(ship.team == DEFENDERS for ship in game.roster.ships):
        return "It comes when there are bots."
    if not lives:
        return "It comes when somebody flies."
    return f"{_count(attackers, 'bot')} in {_seconds(round_.wait)}"


def _draw_call(ui: Ui, view: FRect, title: str, *notes: str) -> None:
    width = max(ui.width_of(title, 44, True), *(ui.width_of(note, 14) for note in notes))
    box = FRect(0, 0, width + 56, 82 + 20 * len(notes)).move_to(midtop=(view.centerx, view.h * 0.2))
    ui.box(box, theme.GLASS, theme.EDGE, 12)
    ui.text(title, (box.centerx, box.y + 38), 44, theme.GOLD, bold=True, anchor="center")
    for line, note in enumerate(notes):
        ui.text(note, (box.centerx, box.y + 80 + 20 * line), 14, anchor="center")


def _verdict(game: GameView, round_: RoundState) -> tuple[str, theme.Colour]:
    if round_.goal == "kills":
        winner = game.seats[round_.winner]
        subject = "You win" if round_.winner == game.own_seat else f"{winner.name} wins"
        return f"{subject} the round", winner.colour
    if round_.winner not in (1, 2):
        return "A draw", theme.GOLD
    text = f"{game.team_name(round_.winner)} wins the round"
    if round_.wave:
        beaten = round_.winner == DEFENDERS
        text = "Every wave is beaten" if beaten else f"The bots win in wave {round_.wave}"
    return text, game.team_colour(round_.winner)


def _draw_standings(ui: Ui, view: FRect, game: GameView, state: RenderState) -> None:
    round_, ships = state.snapshot.state, list(state.ships.values())
    teams = range(1, 1 + len(game.roster.teams))
    groups = [[ship for ship in ships if game.seats[ship.seat].team == team] for team in teams]
    lists = [leaders(group, game.own_seat, _LISTED) for group in groups or [ships]]
    height = 124 + 44 * bool(teams) + _ROW * max(map(len, lists))
    box = FRect(0, 0, 560 if teams else 420, height).move_to(center=(view.centerx, view.h * 0.42))
    verdict, colour = _verdict(game, round_)
    ui.box(box, theme.PANEL, colour, 12)
    rows = Column(box.inflate(-40, -28), 0)
    ui.text(
        verdict, rows.take(44, 14).center, 28, colour, bold=True, anchor="center", room=box.w - 40
    )
    cells = split(rows.rest(spare=24), *[1] * len(lists), gap=28)
    for team, (cell, listed) in enumerate(zip(cells, lists, strict=True), start=1):
        column = Column(cell, 0)
        if teams:
            _draw_total(ui, column.take(38, 6), game, round_, team)
        _draw_places(ui, column, game, listed)
    won = "Rounds won {} : {} · ".format(*round_.wins) * bool(teams)
    note = f"{won}Going on in {_seconds(round_.wait)}"
    ui.text(note, rows.take(24).center, 13, theme.MUTED, anchor="center")


def _draw_total(ui: Ui, row: FRect, game: GameView, round_: RoundState, team: int) -> None:
    colour = game.team_colour(team)
    ui.box(row, theme.blend(theme.PANEL, colour, 0.16))
    total = f"{round_.scores[team - 1]} {_UNITS.get(round_.goal, '')}".strip()
    figure = ui.text(total, (row.right - 10, row.centery), 20, colour, bold=True, anchor="midright")
    room = figure.x - row.x - 16
    ui.text(game.team_name(team), (row.x + 10, row.centery), 16, colour, bold=True, room=room)


def _draw_places(
    ui: Ui, rows: Column, game: GameView, listed: Sequence[tuple[int, ShipView]]
) -> None:
    for place, ship in listed:
        row, who = rows.take(_ROW), game.seats[ship.seat]
        if ship.seat == game.own_seat:
            ui.box(row, theme.RAISED)
        ui.text(str(place), (row.x + 22, row.centery), 12, theme.FAINT, anchor="midright")
        badge(ui, who, (row.x + 40, row.centery))
        ui.text(
            who.name, (row.x + 58, row.centery), 14, bold=who.kind == "person", room=row.w - 110
        )
        ui.text(str(ship.score), (row.right - 10, row.centery), 14, bold=True, anchor="midright")

"""The table of the evening, with the latest results and what is still to be played."""

from pygame import FRect

from neatrumble_client.app import App
from neatrumble_client.art.palette import COLOURS
from neatrumble_client.dialogs.prompts import Confirmation
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column, split
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import ChallengeBoard, TableRow

_ROW, _HEADING = 22, 30
_COLUMNS = {"Played": 1.15, "Won": 0.85, "Drawn": 1.1, "Lost": 0.85, "Rounds": 1.3, "Points": 1.15}


def draw_evening(app: App, session: Session, rows: Column) -> None:
    ui, board = app.ui, session.board
    lists = {heading: lines for heading, lines in _lists(board).items() if lines}
    height = _ROW * (2 + len(board.table) + sum(map(len, lists.values()))) + _HEADING * len(lists)
    with ui.scrolling("evening", rows.rest(spare=38 * session.admin), height) as listed:
        _draw_table(ui, listed, session)
        for heading, lines in lists.items():
            ui.heading(heading, listed.take(_HEADING).move(0, 6))
            for text, figures in lines:
                row = listed.take(_ROW)
                at = ui.text(figures, row.midright, 11, theme.MUTED, anchor="midright")
                ui.text(text, row.midleft, 13, room=row.w - at.w - 8)
    if session.admin:
        _draw_admin_buttons(app, session, rows.take(30))


def _lists(board: ChallengeBoard) -> dict[str, list[tuple[str, str]]]:
    return {
        f"{board.to_come} to come": [
            (f"{c.challenger} against {c.rival}", "") for c in board.waiting
        ],
        "Latest results": [
            (c.result or "", "  ".join(f"{a}:{b}" for a, b in c.winners_first))
            for c in board.results
        ],
    }


def _draw_table(ui: Ui, rows: Column, session: Session) -> None:
    _, *cells = split(rows.take(_ROW), 4, *_COLUMNS.values(), gap=0)
    for label, cell in zip(_COLUMNS, cells, strict=True):
        ui.text(label, cell.center, 11, theme.MUTED, anchor="center")
    if not session.board.table:
        ui.text("No challenge has been played yet", rows.take(_ROW).midleft, 13, theme.FAINT)
    colours = {(squad.name, squad.owner): COLOURS[squad.colour] for squad in session.roster.squads}
    for place, entry in enumerate(session.board.table, start=1):
        colour = colours.get((entry.name, entry.owner or ""), theme.MUTED)
        _draw_row(ui, rows.take(_ROW), place, entry, colour)


def _draw_row(ui: Ui, row: FRect, place: int, entry: TableRow, colour: theme.Colour) -> None:
    if place % 2:
        ui.box(row, theme.ROW, radius=4)
    name, *cells = split(row, 4, *_COLUMNS.values(), gap=0)
    ui.text(str(place), (name.x + 18, name.centery), 11, theme.FAINT, anchor="midright")
    ui.text(entry.name, (name.x + 26, name.centery), 13, colour, bold=True, room=name.w - 28)
    rounds = f"{entry.rounds_won}:{entry.rounds_lost}"
    figures = (entry.played, entry.won, entry.drawn, entry.lost, rounds, entry.points)
    for figure, cell in zip(figures, cells, strict=True):
        ui.text(str(figure), cell.center, 13, bold=cell is cells[-1], anchor="center")
    whose = f"{entry.owner}’s squad" if entry.owner else "A save"
    ui.hovering(row, f"{whose}. Ships: {entry.kills} for, {entry.deaths} against.")


def _draw_admin_buttons(app: App, session: Session, row: FRect) -> None:
    ui, board, squads = app.ui, session.board, len(session.roster.squads)
    robin, stop, clear = split(row, 1, 1, 1)
    if ui.button("Round robin…", robin, primary=True, enabled=squads > 1):
        question = (
            f"Each of the {squads} squads meets every other, as it is now: "
            f"{squads * (squads - 1) // 2} in all. The game waits meanwhile."
        )
        app.dialog = Confirmation(session.pending, "Begin", question, requests.RoundRobin())
    tip = "Stop the challenge that is being played, and all that wait"
    if ui.button("Call off", stop, enabled=bool(board.playing or board.to_come), tip=tip):
        session.pending.ask(requests.CallOff())
    if ui.button("Clear the table…", clear, enabled=bool(board.table)):
        question = "The table begins again. The results stay in the history."
        app.dialog = Confirmation(session.pending, "Clear", question, requests.ClearTable())

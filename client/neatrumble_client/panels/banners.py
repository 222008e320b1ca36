"""Words over the arena: the state of the game, the respawn countdown and the first-run hint."""

import math

from pygame import FRect

from neatrumble_client.input.bindings import Bindings
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Text
from neatrumble_client.ui.form import Form, Row
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.rules import TICK_RATE
from neatrumble_shared.wire.snapshot import Own


def draw_notices(ui: Ui, view: FRect, session: Session, extra: list[str]) -> None:
    notices = [(text, theme.TEXT) for text in extra]
    speed = session.speed
    if speed != 1:
        notices.append((f"Fast-forward ×{speed}" if speed else "Paused", theme.GOLD))
    if session.roster.locked:
        notices.append(("The host has locked the bots", theme.MUTED))
    if session.roster.trouble:
        notices.append((f"Saving fails: {session.roster.trouble}", theme.BAD))
    if session.link.state == "reconnecting":
        if goodbye := session.link.goodbye:
            notices.append((goodbye.reason, theme.BAD))
        notices.append(("Trying to return to your seat… Esc to leave", theme.BAD))
    top = view.y + 14
    for text, colour in notices:
        edge = theme.EDGE if colour == theme.TEXT else colour
        top = ui.card(Text(text, 13, colour), edge=edge, midtop=(view.centerx, top)).bottom + 4


def draw_countdown(ui: Ui, view: FRect, own: Own, death_message: str, follow_key: str) -> None:
    seconds = math.ceil(own.respawn_ticks / TICK_RATE)
    text = f"Back in {seconds}" if seconds else "You fly in the next round"
    if not seconds:
        death_message = f"{death_message} · {follow_key} follows another ship".strip(" ·")
    at = (view.centerx, view.centery - 70)  # the first hint lies below
    ui.card(Text(death_message, 14, theme.MUTED), Text(text, 26, bold=True), room=600, midbottom=at)


def keycap(ui: Ui, label: str, x: float, y: float, size: float = 11) -> float:
    """Draw a key from its left edge, and return its right edge."""
    width, height = ui.width_of(label, size, True) + 10, size * 1.7
    cap = FRect(x, y - height / 2, max(width, height), height)
    ui.box(cap, theme.WELL, theme.FAINT, 4)
    ui.text(label, cap.center, size, bold=True, anchor="center")
    return cap.right


def draw_hint(ui: Ui, view: FRect, bindings: Bindings) -> bool:
    """Return whether the player has dismissed it."""
    key = bindings.label
    tips = (
        ([key(way) for way in ("up", "left", "down", "right")], "Fly"),
        (["Mouse"], f"Aim and click to fire. {key('mine')} lays a mine."),
        ([key("train")], "Give the bots advice, or drag a slider."),
        ([key("praise"), key("scold")], "Praise or scold the bot nearest the pointer."),
        ([key("teach")], "After a while: add a bot that flies like you."),
        ([key("arena")], "Too hard or too easy? Set the level here."),
    )
    box = FRect(0, 0, 500, 204).move_to(midbottom=(view.centerx + 10, view.bottom - 74))
    form = Form(ui, ui.panel(box), 0)
    head = Row(ui, form.take(26, 6), 390, 76)
    head.text("The claws are bots. Fight them, and train them.", 15, bold=True)
    for keys, text in tips:
        row = form.take(24)
        x = row.x
        for label in keys:
            x = keycap(ui, label, x, row.centery) + 3
        ui.text(text, (max(x + 6, row.x + 100), row.centery), 13, theme.MUTED)
    return head.button("Got it", primary=True)

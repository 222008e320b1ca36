"""Words over the arena: the state of the game, the respawn countdown and the first-run hint."""

import math

from pygame import FRect

from neatrumble_client.input.bindings import Bindings
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.canvas import Column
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
    for index, (text, colour) in enumerate(notices):
        box = FRect(0, 0, min(ui.width_of(text, 13), 410) + 26, 28)
        box.midtop = (view.centerx, view.y + 14 + 32 * index)
        ui.box(box, theme.GLASS, theme.EDGE if colour == theme.TEXT else colour, 14)
        ui.text(text, box.center, 13, colour, anchor="center", room=412)


def draw_countdown(ui: Ui, view: FRect, own: Own, death_message: str, follow_key: str) -> None:
    seconds = math.ceil(own.respawn_ticks / TICK_RATE)
    text = f"Back in {seconds}" if seconds else "You fly in the next round"
    if not seconds:
        death_message = f"{death_message} · {follow_key} follows another ship".strip(" ·")
    width = max(ui.width_of(text, 26, True), ui.width_of(death_message, 14)) + 56
    box = FRect(0, 0, width, 80 if death_message else 56)
    box.midbottom = (view.centerx, view.centery - 70)  # the first hint lies below
    ui.box(box, theme.GLASS, theme.EDGE, 12)
    ui.text(death_message, (box.centerx, box.y + 20), 14, theme.MUTED, anchor="center")
    ui.text(text, (box.centerx, box.bottom - 29), 26, bold=True, anchor="center")


def keycap(ui: Ui, label: str, x: float, y: float, size: float = 11) -> float:
    """Draw a key from its left edge, and return its right edge."""
    cap = FRect(
        x, y - size * 0.85, max(ui.width_of(label, size, True) + 10, size * 1.7), size * 1.7
    )
    ui.box(cap, theme.WELL, theme.FAINT, 4)
    ui.text(label, cap.center, size, bold=True, anchor="center")
    return cap.right


def draw_hint(ui: Ui, view: FRect, bindings: Bindings) -> bool:
    """Return whether the player has dismissed it."""
    key = bindings.label
    tips = (
        ([key(way) for way in ("up", "left", "down", "right")], "Fly"),
        (["Mouse"], f"Aim and click to fire. {key('mine')} lays a mine."),
        ([key("train")], "Drag a slider to change how the bots fly."),
        ([key("praise"), key("scold")], "Praise or scold the bot nearest the pointer."),
        ([key("teach")], "After a while: add a bot that flies like you."),
        ([key("arena")], "Too hard or too easy? Set the level here."),
    )
    box = FRect(0, 0, 500, 204).move_to(midbottom=(view.centerx + 10, view.bottom - 74))
    rows = Column(ui.panel(box), 0)
    head = rows.take(28, 4)
    ui.text("The claws are bots. Fight them, and train them.", head.midleft, 15, bold=True)
    for keys, text in tips:
        row = rows.take(24)
        x = row.x
        for label in keys:
            x = keycap(ui, label, x, row.centery) + 3
        ui.text(text, (max(x + 6, row.x + 100), row.centery), 13, theme.MUTED)
    return ui.button("Got it", FRect(head.right - 76, head.y, 76, 26), primary=True)

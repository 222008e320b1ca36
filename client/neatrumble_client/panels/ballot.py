"""The vote between rounds: a short flight of each species, and who is for it."""

import pygame
from pygame import FRect

from neatrumble_client.art.palette import KIND_COLOURS
from neatrumble_client.render.clips import draw_clip
from neatrumble_client.state.session import Session
from neatrumble_client.ui import theme
from neatrumble_client.ui.form import Form
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.requests import Vote

_TILE = 122


def draw_ballot(ui: Ui, view: FRect, session: Session, *, fighting: bool) -> None:
    """Once the next round has begun, only its buttons stay."""
    if not (voters := session.ballot.voters):
        return
    clips = [] if fighting else session.ballot.clips
    card = FRect(0, 0, max(len(voters), 3) * (_TILE + 6) + 14, 88 + (_TILE + 4) * bool(clips))
    card.midbottom = view.centerx, view.bottom - 60
    form = Form(ui, ui.panel(card, 10, theme.GOLD), 4)
    form.text("Which species should breed more?", 14, theme.GOLD, bold=True, anchor="center")
    row = form.row(card.bottom - 8 - form.y, *[1] * len(voters))
    for place, (kind, names) in enumerate(voters.items()):
        tile, clicked = Form(ui, row.take(), 3, 26), False
        if place < len(clips):
            square = FRect(0, 0, _TILE, _TILE).move_to(center=tile.take(_TILE).center)
            draw_clip(ui, square, clips[place], KIND_COLOURS.get(kind, theme.TEXT))
            clicked = ui.clicked(f"Clip {kind}", square)
        mine = session.welcome.name in names
        clicked |= tile.button(f"{place + 1}  {kind}", name=f"Vote {kind}", selected=mine)
        tile.text(", ".join(names), 11, theme.GOLD, anchor="center")
        if clicked or ui.shortcut(pygame.K_1 + place):
            session.pending.ask(Vote(kind))

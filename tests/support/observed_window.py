"""`neatrumble`, which also writes down what is on its screen, so that a script can find it.

Usage: observed_window.py REPORT [ARGUMENTS...]
"""

import json
import sys
from pathlib import Path

from msgspec import to_builtins

from neatrumble_client import cli


def awaits_answer(app):
    session = getattr(app.screen, "session", None)
    return session is not None and session.pending.waiting


def describe(app):
    ui = app.ui
    dialog = app.dialog
    while dialog and dialog.child:
        dialog = dialog.child
    seen = {
        "now": ui.now,
        "screen": type(app.screen).__name__,
        "dialog": dialog and dialog.title,
        "trouble": dialog and dialog.trouble,
        "waiting": awaits_answer(app),
        "focus": ui.focus,
        "size": ui.surface.get_size(),
        "keys": [app.bindings.label(way) for way in ("up", "left", "down", "right")],
        "targets": {name: list(ui.place(rect)) for name, rect in ui.targets.items()},
        "server": None,
    }
    if app.server and app.server.ready.done() and not app.server.ready.exception():
        seen["server"] = app.server.ready.result()._asdict()
    if session := getattr(app.screen, "session", None):
        seen["controls"] = session.sender.controls
        seen["own"] = session.own and {"alive": session.own.alive, "motion": session.own.motion}
        seen["sliders"] = {term: [s.value, s.mover] for term, s in session.sliders.shared.items()}
        seen["thinking"] = session.inspection.thoughts and session.inspection.thoughts.bot
        seen["squads"] = {
            name: {term: setting.value for term, setting in squad.sliders.items()}
            for name, squad in session.squads.items()
        }
        watched = session.challenge and session.challenge.timeline.render_state()
        seen["challenge"] = watched and session.challenge.roster.teams
        seen["table"] = to_builtins(session.board.table)
        seen["lines"] = [[line.who, line.text] for line in session.lines]
    return seen


def main():
    from neatrumble_client import app as window

    report = Path(sys.argv.pop(1))
    draw = window.App.frame

    def observed(app, events, seconds):
        screen, dialog = app.screen, app.dialog
        draw(app, events, seconds)
        if app.screen is screen and app.dialog is dialog:
            report.with_suffix(".draft").write_text(json.dumps(describe(app)))
            report.with_suffix(".draft").replace(report)

    window.App.frame = observed
    window.FRAME_RATE = 20  # leaves the processor to the server and the other tests
    cli.main()


if __name__ == "__main__":
    main()

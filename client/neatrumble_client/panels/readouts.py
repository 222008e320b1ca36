"""What the bots do, as it is drawn beside each slider."""

from collections.abc import Sequence

from pygame import FRect

from neatrumble_client.state.session import HISTORY_SECONDS
from neatrumble_client.ui import theme
from neatrumble_client.ui.charts import short_number, sparkline
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.dials import amount_asked
from neatrumble_shared.rewards import Term
from neatrumble_shared.wire.results import Reading


def draw_rate(ui: Ui, row: FRect, term: Term, rates: Sequence[float]) -> None:
    if rates:
        now = rates[-1]
        text = f"{now:.0%}" if term.unit == "share" else f"{short_number(now * 60)} /min"
        ui.text(text, (row.right, row.centery - 9), 11, theme.TEXT, anchor="midright")
        chart = FRect(row.right - 70, row.centery + 2, 70, 14)
        ui.picture(sparkline(ui.place(chart).size, tuple(rates), HISTORY_SECONDS), chart.center)
        ui.hovering(chart.inflate(0, 20), "Measured over the last 5 s. The line shows a minute.")


def draw_amounts(
    ui: Ui, area: FRect, dial: str, position: float, readings: Sequence[Reading]
) -> None:
    """The last minute's amounts on a scale from none to the most, and a rule at the one asked."""
    if not readings:
        return
    now, top = readings[-1], area.y + 9
    chart = FRect(area.x, area.y + 22, area.w, area.h - 22)
    if now.measured is None:
        missing = "Place the beacon" if dial == "beacon" else "No bot follows this"
        ui.text(missing, chart.center, 11, theme.FAINT, anchor="center")
        return
    amounts = tuple(reading.measured or 0.0 for reading in readings)
    ui.picture(sparkline(ui.place(chart).size, amounts, HISTORY_SECONDS, 1.0), chart.center)
    ui.hovering(chart, "From none, at the bottom, to the most. It shows the last minute.")
    measured = f"measured {now.measured:.0%}"
    ui.text(measured, (area.right, top), 11, theme.ACCENT, anchor="midright")
    if position and now.usual is None:
        label = ui.text("no dial", (area.x, top), 11, theme.MUTED)
        ui.hovering(label, "For a bot without dials, this slider is a reward or a punishment.")
    elif position and now.usual is not None:
        asked = amount_asked(dial, position, now.usual)  # and not `now.asked`, which lags a drag
        ui.text(f"asked {asked:.0%}", (area.x, top), 11, theme.GOLD)
        ui.fill(FRect(chart.x, chart.bottom - 2 - asked * (chart.h - 2), chart.w, 2), theme.GOLD)

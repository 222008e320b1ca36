"""A save's family tree: ancestors to the left, descendants to the right."""

from collections import defaultdict

from pygame import FRect

from neatrumble_client.ui import theme
from neatrumble_client.ui.widgets import Ui
from neatrumble_shared.wire.results import SaveInfo

_REACH = 2  # generations each way; a click on a relative moves the tree along
_NODE = 24


def generations(family: list[SaveInfo], ref: str) -> dict[str, int]:
    """Each near relative's distance from a save: below 0 for ancestors, above for descendants."""
    parents = {save.ref: save.parents for save in family}
    found = {ref: 0}
    for step in range(1, _REACH + 1):
        for child, elders in parents.items():
            if found.get(child) == 1 - step:
                found |= {
                    elder: -step for elder in elders if elder in parents and elder not in found
                }
            if child not in found and any(found.get(elder) == step - 1 for elder in elders):
                found[child] = step
    return found


def draw_lineage(ui: Ui, box: FRect, family: list[SaveInfo], ref: str) -> SaveInfo | None:
    """Return the relative that was clicked."""
    ui.box(box, theme.WELL)
    saves = {save.ref: save for save in family}
    if ref not in saves:
        return None
    columns: dict[int, list[str]] = defaultdict(list)
    for relative, generation in sorted(generations(family, ref).items(), key=lambda pair: pair[1]):
        columns[generation].append(relative)
    height = max(box.h - 8, max(map(len, columns.values())) * (_NODE + 6))
    picked = None
    with ui.scrolling(f"lineage of {ref}", box.inflate(-8, -8), height) as rows:
        plot, nodes = rows.area, {}
        for index, column in enumerate(columns.values()):
            for place, relative in enumerate(column):
                node = FRect(0, 0, min(plot.w / len(columns) - 26, 150), _NODE)
                node.centerx = plot.x + plot.w * (index + 0.5) / len(columns)
                node.centery = plot.y + plot.h * (place + 0.5) / len(column)
                nodes[relative] = node
        for relative, node in nodes.items():
            for parent in saves[relative].parents:
                if parent in nodes:
                    ui.lines([nodes[parent].midright, node.midleft], theme.FAINT, 1.4)
        for relative, node in nodes.items():
            save, name = saves[relative], f"relative:{relative}"
            label, tip = "autosave" if save.autosave else relative, f"{relative}, by {save.author}"
            if ui.button(label, node, name=name, selected=relative == ref, tip=tip, size=11):
                picked = save
    return picked

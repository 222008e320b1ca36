"""Tables for a terminal and for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from neatrumble_shared.wire.text import plain_line


def columns(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Line up cells of any script. Whatever they hold, nothing in them can command the terminal."""
    from rich.cells import cell_len, set_cell_size

    lines = [header, *rows] if header else rows
    cells = [["-" if cell is None else plain_line(str(cell)) for cell in row] for row in lines]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells)


def csv_bytes(rows: Sequence[Mapping[str, object]]) -> bytes:
    """A column for each key that any row has."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()

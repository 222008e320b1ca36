"""A link as a QR code, for a window or a terminal."""

import io

import segno
from rich.console import Console

_BORDER = 3


def qr_modules(link: str) -> list[list[int]]:
    """Rows of squares, with 1 for a dark one, inside the light border that scanners need."""
    return [list(row) for row in segno.make_qr(link).matrix_iter(border=_BORDER)]


def print_qr(link: str) -> None:
    """Only on a terminal, in its own colours: a scanner needs dark on light, whatever the theme."""
    if (console := Console()).is_terminal and not console.options.ascii_only:
        segno.make_qr(link).terminal(text := io.StringIO(), compact=True, border=_BORDER)
        console.out(text.getvalue().rstrip("\n"), style="bright_white on black", highlight=False)

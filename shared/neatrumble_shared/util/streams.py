"""The standard streams of a command."""

import io
import sys


def print_utf8() -> None:
    """Names come in every script, and Windows would give a pipe or file its ANSI code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

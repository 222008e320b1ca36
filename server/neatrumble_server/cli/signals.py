"""How long commands end: Ctrl-C, SIGTERM and a closed terminal all mean the same."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from neatrumble_server.platforms import ENDING_SIGNALS


def ending_signals() -> list[signal.Signals]:
    """Under nohup, a closed terminal is ignored and must stay so."""
    return [
        kind
        for kind in ENDING_SIGNALS
        if kind.name != "SIGHUP" or signal.getsignal(kind) != signal.SIG_IGN
    ]


@contextmanager
def _handled(on_signal: Callable[[int, Any], object]) -> Iterator[None]:
    before = {kind: signal.signal(kind, on_signal) for kind in ending_signals()}
    try:
        yield
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)


def ending_as_ctrl_c() -> AbstractContextManager[None]:
    return _handled(signal.default_int_handler)


@contextmanager
def interruption(notice: str) -> Iterator[threading.Event]:
    """A signal only sets the event, so that the work can finish a step. A second Ctrl-C raises."""
    interrupted, output_is_terminal = threading.Event(), os.isatty(1)

    def on_signal(kind: int, _frame: object) -> None:
        if interrupted.is_set() and kind == signal.SIGINT:
            raise KeyboardInterrupt
        interrupted.set()
        try:
            os.write(2, f"{notice}\n".encode())
        except OSError:
            # The terminal is gone. Printing must not fail and cut short what is left to write.
            for stream in (1, 2) if output_is_terminal else (2,):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

    with _handled(on_signal):
        yield interrupted

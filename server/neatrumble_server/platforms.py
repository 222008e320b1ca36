"""What differs between Linux, macOS and Windows. `host/event_loop.py` has what concerns asyncio."""

import ctypes
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

WINDOWS = sys.platform == "win32"
# Each of these can reach a whole process group. SIGBREAK is Ctrl-Break on Windows.
ENDING_SIGNALS: list[signal.Signals] = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]
NICEST = 19
_OPEN_FILES = 4096
MOST_WORKERS = 61 if WINDOWS else sys.maxsize  # in one `ProcessPoolExecutor`

# From the Windows API's headers.
_CREATE_NO_WINDOW = 0x08000000
_IDLE_PRIORITY_CLASS, _BELOW_NORMAL_PRIORITY_CLASS = 0x40, 0x4000
_CTRL_CLOSE_EVENT = 2  # logging off and shutting down have higher numbers, and the keys lower ones
_THIS_PROCESS = ctypes.c_void_p(-1)
_PROCESS_POWER_THROTTLING, _IGNORE_TIMER_RESOLUTION = 4, 0x4


def _dll(name: str) -> Any:
    return ctypes.WinDLL(name)  # type: ignore[attr-defined, unused-ignore]


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def lower_priority(niceness: int) -> None:
    if WINDOWS:
        if niceness:
            level = _IDLE_PRIORITY_CLASS if niceness == NICEST else _BELOW_NORMAL_PRIORITY_CLASS
            _dll("kernel32").SetPriorityClass(_THIS_PROCESS, level)
        return
    os.nice(niceness)
    if niceness == NICEST and hasattr(os, "SCHED_IDLE"):
        # Even the nicest process finishes its time slice before a tick that falls due can run.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def sharpen_timers() -> None:
    """A wait on Windows otherwise ends only every 15.6 ms, which is nearly a whole tick."""
    if WINDOWS:
        _dll("winmm").timeBeginPeriod(1)
        # Windows 11 would take that back while our window is hidden. Version, mask and state:
        state = (ctypes.c_uint32 * 3)(1, _IGNORE_TIMER_RESOLUTION, 0)
        _dll("kernel32").SetProcessInformation(
            _THIS_PROCESS, _PROCESS_POWER_THROTTLING, state, ctypes.sizeof(state)
        )


def apart_from_terminal() -> dict[str, Any]:
    """`Popen` options for a child that Ctrl-C and a closing terminal must not reach."""
    # Still in this session: Linux weighs niceness only within one.
    return {"creationflags": _CREATE_NO_WINDOW} if WINDOWS else {"process_group": 0}


def take_standard_input() -> int:
    """Return a descriptor for it, and leave the null device in its place.

    Some libraries, such as SciPy's, look at standard input as they load. On Windows that waits
    for as long as another thread is reading the pipe.
    """
    taken, null = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, 0)
    os.close(null)
    return taken


def _on_console_event(event: int) -> bool:
    if event >= _CTRL_CLOSE_EVENT:
        signal.raise_signal(signal.SIGTERM)
        threading.Event().wait()  # Windows ends the process when this returns, or after 5 s
    return False


# It must outlast the call that is given it. On 64 bits there is only one calling convention.
_CONSOLE_HANDLER = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint32)(_on_console_event)


def signal_console_close() -> None:
    """Make a console that closes a SIGTERM, since Windows has no SIGHUP."""
    if WINDOWS:
        _dll("kernel32").SetConsoleCtrlHandler(_CONSOLE_HANDLER, True)


@contextmanager
def signals_held() -> Iterator[None]:
    """A process that is started inside is deaf to the ending signals from its first moment."""
    if WINDOWS:
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def allow_many_connections() -> None:
    """macOS allows a process 256 open files unless it asks, and a full server needs more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < _OPEN_FILES:  # no limit may be written as -1
            wanted = min(_OPEN_FILES, hard) if hard > 0 else _OPEN_FILES
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def set_listener_options(listener: socket.socket) -> None:
    """Allow a quick restart, and let `::` take IPv4 too."""
    if not WINDOWS:  # where that is allowed anyway, and this would let two servers share a port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if listener.family == socket.AF_INET6:
        listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)

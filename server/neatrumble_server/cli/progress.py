"""The progress bar of long commands. It goes to standard error, so `--json` stays clean."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Call the result with the work done so far. Its first call starts the estimate of time left.

    Where standard error is not a terminal, a line is printed for each tenth of the work.
    """
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    bar = progress.Progress(
        *columns, console=console, speed_estimate_period=3600, disable=not console.is_terminal
    )
    task = bar.add_task(label, total=None, note="")
    tenths: int | None = None

    def show(done: float, total: float, note: str = "") -> None:
        nonlocal tenths
        if tenths is None:
            bar.reset(task, total=total, completed=int(done))
        bar.update(task, completed=done, total=total, note=note)
        before, tenths = tenths, int(10 * done / total) if total else 10
        if bar.disable and tenths != before:
            console.out(f"{label} {10 * tenths}% {note}".rstrip(), highlight=False)

    if bar.disable:
        yield show
    else:
        with bar:
            yield show

"""Requests whose answers are dealt with in a later frame, on the window's own thread."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from neatrumble_client.net.connection import Connection
from neatrumble_client.ui.toasts import Toasts
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire.requests import Answer, Request
from neatrumble_shared.wire.results import Done

Outcome = TypeVar("Outcome")
Refused = Callable[[str], None]


class PendingRequests:
    def __init__(self, link: Connection, toasts: Toasts) -> None:
        self._link, self.toasts = link, toasts
        self._pending: list[tuple[Future[Any], Callable[[Any], None] | None, Refused]] = []

    @property
    def waiting(self) -> bool:
        return bool(self._pending)

    def ask(
        self,
        request: Request[Answer],
        then: Callable[[Answer], None] | None = None,
        refused: Refused | None = None,
    ) -> None:
        """Unless `refused` takes it, a refusal is shown as a toast."""
        self.follow(self._link.request(request), then, refused)

    def ask_aloud(self, request: Request[Done]) -> None:
        """Show the server's answer, whichever it is."""
        self.ask(request, lambda done: self.toasts.tell(done.text))

    def follow(
        self,
        future: Future[Outcome],
        then: Callable[[Outcome], None] | None,
        refused: Refused | None = None,
    ) -> None:
        self._pending.append((future, then, refused or self.toasts.warn))

    def settle(self) -> None:
        pending, self._pending = self._pending, []
        for future, then, refused in pending:
            if not future.done():
                self._pending.append((future, then, refused))
            elif isinstance(refusal := future.exception(), UserError):
                refused(str(refusal))
            elif then:
                then(future.result())

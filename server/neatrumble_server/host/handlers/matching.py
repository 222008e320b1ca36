"""Turning Match me on or off for the bots that are in the game."""

from neatrumble_server.bots.hall_of_fame import Rated, with_entries
from neatrumble_server.host.game.game import Game
from neatrumble_server.host.game.group import LiveBot
from neatrumble_server.host.game.groups import Groups
from neatrumble_server.host.handlers.context import RequestContext
from neatrumble_server.host.storage.library_client import LibraryClient
from neatrumble_server.host.worker.library_service import LibraryService
from neatrumble_server.library.names import STARTER, parse_reference
from neatrumble_shared.errors import UserError
from neatrumble_shared.wire import requests
from neatrumble_shared.wire.results import Done


async def match_me(
    ctx: RequestContext,
    request: requests.MatchMe,
    game: Game,
    library: LibraryClient,
    groups: Groups,
) -> Done:
    async with groups.lock:
        if not game.bots:
            raise UserError("there are no shared bots to hold back")
        earlier: list[Rated] = []
        if request.on and any(map(_is_starter, game.bots)):
            earlier = await library.call(LibraryService.starter_champions)
        for live in game.bots:
            live.meta.matched = request.on
            if _is_starter(live):
                live.bot.hall_of_fame = with_entries(live.bot.hall_of_fame, earlier)
        game.shared.revision += 1
        ctx.announcer.game_changed()
    text = "matched the bots to the people" if request.on else "let the bots do their best"
    return ctx.announce("match", text)


def _is_starter(live: LiveBot) -> bool:
    return bool(live.meta.origin and parse_reference(live.meta.origin).key == STARTER)

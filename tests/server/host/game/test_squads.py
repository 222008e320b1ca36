"""Squads on the host's parts."""

from neatrumble_server.bots.rated_champions import RatedChampion
from neatrumble_server.host.game.squad import Squad
from neatrumble_server.host.game.squads import Squads
from neatrumble_server.host.records import BotMetadata, Owner, SquadRecord
from neatrumble_server.library.contents import pack, stored_bots
from tests.server.host.test_parts import BOT, parts

__all__ = ["parts"]


def test_the_earlier_champions_of_a_released_bot_do_not_tell_its_sliders(parts):
    def tells():
        return "0.73125" in repr(stored_bots(pack([game.all_bots[0].bot]).content))

    game, bot = parts.game, BOT.copy()
    bot.steer({"kill": 0.73125})
    bot.rated_champions = (RatedChampion(bot.champion, 1.0, bot.payments),)
    squad = Squad(SquadRecord("Reds", Owner("ann", "Ann"), 0, dict(bot.rewards)))
    live = game.add_bot(bot, BotMetadata(), [], squad)
    assert tells()
    Squads(game, parts.lobby, parts.steering, parts.announcer, None, None, None).give_back(live)
    assert not tells()

"""Join a live server and chase the nearest ship: python headless_player.py ADDRESS CODE SECONDS"""

import sys

from neatrumble_client.api import join

address, code, seconds = sys.argv[1:]

with join(address, code=code, name="Chaser") as player:
    for view in player.views(float(seconds)):
        if view.me and view.ships:
            toward = (view.ships[0].x - view.me.x, view.ships[0].y - view.me.y)
            player.fly(move=toward, fire=toward)
    player.steer(approach=0.5)
    print(f"{player.name} flew among {len(player.status()['bots'])} bots")

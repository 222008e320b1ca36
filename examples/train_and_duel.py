"""Train a bot, train it on under other rewards, and duel both versions."""

from neatrumble_server.api import duel, load, train

fighter = train("example", arena_hours=2, seed=1)
train("example", start=fighter, arena_hours=1, rewards={"speed": -0.5})

for save in (fighter, load("example")):
    result = duel(save, "hunter", minutes=30)
    print(f"{save.ref} against hunter: {result.ratio:.2f} ({result.low:.2f} to {result.high:.2f})")

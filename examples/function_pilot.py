"""A function is a pilot. It duels, and a network learns to fly like it."""

from neatrumble_server.api import duel, imitate

SHOT_SPEED = 640


def kite(view):
    """Circle the nearest ship, further off when the shield is low, and aim where it will be."""
    if not view.ships:
        return {}
    me, enemy = view.me, view.ships[0]
    way = complex(enemy.x - me.x, enemy.y - me.y)
    distance = max(abs(way), 1)
    wanted = 300 if me.shield > 0.3 else 480
    move = way / distance * ((distance - wanted) / 100 + 1j)
    aim = way + complex(enemy.vx, enemy.vy) * distance / SHOT_SPEED
    fire = (aim.real, aim.imag) if distance < 520 else (0, 0)
    return {"move": (move.real, move.imag), "fire": fire}


if __name__ == "__main__":
    print(f"the function against hunter: {duel(kite, 'hunter', minutes=6).ratio:.2f}")
    copy = imitate(kite, "kite")
    print(f"{copy.ref} against hunter: {duel(copy, 'hunter', minutes=6).ratio:.2f}")

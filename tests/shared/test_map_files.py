from pathlib import Path

import pytest

from neatrumble_shared.errors import UserError
from neatrumble_shared.free_space import reachable
from neatrumble_shared.map_files import check_map, load_map, parse_map, shipped_maps
from neatrumble_shared.maps import MAX_SIZE, OPEN, Map, Spawn, Wall, Zone
from neatrumble_shared.rules import MAX_SHIPS, world_size
from neatrumble_shared.wire.snapshot import STEPS_PER_PIXEL
from tests.support.maps import DIVIDED, WALLED, gaps

BOX = "[[walls]]\npoints = [[900, 900], [1400, 900], [1400, 1400], [900, 1400], [900, {}]]\n"
HILL = "[hill]\nx = 1150\ny = 1150\nradius = 150\n"


def spawn(x, y, radius=100):
    return f"[[spawns]]\nx = {x}\ny = {y}\nradius = {radius}\n"


def test_the_game_has_open_and_four_maps_with_walls():
    assert list(shipped_maps()) == ["open", "canyon", "citadel", "pillars", "quarters"]
    assert load_map(" Citadel ") is shipped_maps()["citadel"] and load_map("open") is OPEN
    check_map(OPEN)


@pytest.mark.parametrize("map", WALLED, ids=lambda map: map.name)
def test_a_shipped_map_is_the_same_for_both_teams(map):
    cells = reachable(map)
    assert cells.room == pytest.approx(cells.room[::-1])
    first, second = map.spawns
    assert second == Spawn(map.size - first.x, map.size - first.y, first.radius, 2)
    assert (first.team, map.hill.x, map.hill.y) == (1, map.size / 2, map.size / 2)


def test_a_file_as_windows_saves_it_and_people_type_it_reads_the_same(tmp_path):
    typed = 'Size = "1200"\nASTEROIDS = 2.0\n[[Walls]]\nPoints = [[600.0, 200], ["600", 1000],]\n'
    (path := tmp_path / "divided.toml").write_text(typed, "utf-8-sig", newline="\r\n")
    map = load_map(str(path))
    assert map == parse_map(DIVIDED, "divided.toml")
    assert (map.name, map.walls) == ("divided", (Wall(600, 200, 600, 1000, 40),))


def test_a_map_without_a_hill_is_given_one_in_the_clear():
    map = parse_map(DIVIDED, "divided.toml")
    assert 64 <= gaps(map, complex(map.hill.x, map.hill.y)) < 81 and abs(map.hill.y - 600) < 9


def test_a_wall_that_is_its_own_twin_counts_once():
    assert len(parse_map(f"symmetric = true\n{DIVIDED}", "a.toml").walls) == 1


def test_the_gap_that_the_refusal_asks_for_is_enough():
    for shift in range(16):
        gate = BOX.format(1024 + shift).replace("[[900, 900]", f"[[900, {900 + shift}], [900, 900]")
        assert parse_map(gate + HILL, "keep.toml").hill == Zone(1150, 1150, 150)


def test_the_game_is_played_where_the_spawn_zones_are():
    assert reachable(parse_map(BOX.format(900) + spawn(1150, 1150), "a.toml")).x.min() > 900
    outside = reachable(parse_map(BOX.format(900), "a.toml"))
    assert not outside.within(Zone(1150, 1150, 240)).any()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "it is empty"),
        (BOX.format(900) + HILL, r"line 3: the hill at \(1150, 1150\) is sealed"),
        (BOX.format(980) + HILL, "is sealed: no ship can reach it; leave a gap of 84"),
        (BOX.format(900) + spawn(200, 200) + spawn(1150, 1150), "line 7: .* is sealed off"),
        (BOX.format(900) + spawn(900, 1100, 50), "line 3: .* has no room to spawn"),
        ("size = 600\n[[walls]]\npoints = [[300, 300]]\nthickness = 700", "no room to spawn 16"),
        ("size = 600\n[[walls]]\npoints = [[0, 300], [600, 300]]\nthickness = 800", "no room"),
        (DIVIDED.replace("1000", "1300"), r"line 4: \(600, 1300\) is outside the map"),
        (DIVIDED + HILL.replace("1150", "1201"), "line 5: .* is outside the map"),
        (DIVIDED + "thickness = 5", "line 5: walls.thickness must be a number from 20 to 800"),
        (DIVIDED + "thikness = 50", "did you mean 'walls.thickness'"),
        (DIVIDED + "symmetric = true", "line 5: move symmetric above the first"),
        ("[[walls]]\npoints = [100, 200]", "line 2: a point is two numbers"),
        ("[[walls]]\npoints = []", "line 2: a point is two numbers"),
        ("[[walls]]\nthickness = 30", "line 1: .*points"),
        ("[[walls]]\npoints = [[nan, 200]]", "line 2: walls.points must be a number"),
        ("[[walls]]\npoints = [[9, 9]]\n" * 65, "at most 64 straight pieces of wall"),
        (spawn(500, 500) + "team = 3", "line 5: spawns.team must be a whole number from 0 to 2"),
        ("size = 1e9", "line 1: size must be a number from 600 to 4000"),
        (f"name = '{'x' * 25}'", "line 1: a map's name is one line of at most 24"),
    ],
    ids=range(20),
)
def test_a_map_that_cannot_be_played_is_refused_with_the_place_and_reason(text, reason):
    with pytest.raises(UserError, match=f"^my.toml.*{reason}"):
        parse_map(text, "my.toml")


def test_a_map_that_was_not_read_from_a_file_is_checked_alike():
    for map in (Map("\x1b[31m"), Map(""), Map("thin", walls=(Wall(9, 9, 9, 9, 1),))):
        with pytest.raises(UserError):
            check_map(map)


def test_a_wrong_name_and_a_missing_file_are_told_apart(tmp_path):
    with pytest.raises(UserError, match="unknown map 'pilars'; did you mean 'pillars'"):
        load_map("pilars")
    with pytest.raises(UserError, match=r"cannot read .*gone\.toml"):
        load_map(str(tmp_path / "gone.toml"))


def test_a_map_grows_with_the_ships_and_the_largest_fits_in_a_snapshot():
    citadel = load_map("citadel")
    assert citadel.fitted(3) is citadel
    assert (OPEN.fitted(40).size, OPEN.fitted(64).asteroids) == (world_size(40), 60)
    assert citadel.fitted(64).walls[0] == Wall(1392, 1972, 1520, 1520, 112)
    assert citadel.fitted(64).hill == Zone(2352, 2352, 480)
    assert Map("vast", size=MAX_SIZE).fitted(MAX_SHIPS).size * STEPS_PER_PIXEL < 2**16


def test_the_manuals_example_is_a_map():
    manual = (Path(__file__).parents[2] / "docs" / "modes.md").read_text("utf-8")
    map = parse_map(manual.split("```toml")[1].partition("```")[0], "example.toml")
    assert (len(map.walls), [zone.team for zone in map.spawns]) == (6, [1, 2])
    assert all(f"| `{name}` |" in manual for name in shipped_maps())

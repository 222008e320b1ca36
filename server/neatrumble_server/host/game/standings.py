"""A league table, which results are counted into."""

from msgspec.structs import replace

from neatrumble_server.host.records import ChallengeRecord
from neatrumble_shared.wire.results import TableRow
from neatrumble_shared.wire.text import name_key

_POINTS = {"won": 3, "drawn": 1, "lost": 0}


class Standings:
    def __init__(self) -> None:
        self._rows: dict[tuple[str, str], TableRow] = {}

    def table(self) -> list[TableRow]:
        """By points, then by the lead in rounds, then by the lead in ships."""
        return sorted(
            self._rows.values(),
            key=lambda r: (-r.points, r.rounds_lost - r.rounds_won, r.deaths - r.kills, r.name),
        )

    def count(self, record: ChallengeRecord, sign: int = 1) -> None:
        """A squad resumed under its name keeps its row. Another person's namesake has its own."""
        kills = [sum(scores[side] for scores in record.rounds) for side in (0, 1)]
        for side, entrant in enumerate((record.challenger, record.rival)):
            won, lost = record.wins[side], record.wins[1 - side]
            outcome = "won" if won > lost else "lost" if won < lost else "drawn"
            key = (entrant.owner.id if entrant.owner else "", name_key(entrant.name))
            row = self._rows.pop(key, None) or TableRow(entrant.name, None)
            if sign > 0:
                row = replace(row, name=entrant.name, owner=entrant.owner and entrant.owner.name)
            figures = {"played": 1, outcome: 1, "points": _POINTS[outcome]}
            figures |= {"rounds_won": won, "rounds_lost": lost}
            figures |= {"kills": kills[side], "deaths": kills[1 - side]}
            row = replace(row, **{k: getattr(row, k) + sign * n for k, n in figures.items()})
            if row.played:
                self._rows[key] = row

"""The kinds of species. People know a species by how it differs from its bot's usual flying."""

# By dial: the kind that shows less of it, and the kind that shows more.
KINDS_BY_DIAL = {
    "speed": ("drifter", "racer"),
    "approach": ("lurker", "brawler"),
    "fire": ("sniper", "gunner"),
    "mine": ("tidy flier", "mine-layer"),
}
PLAIN_KIND = "all-rounder"
KINDS = (PLAIN_KIND, *(kind for pair in KINDS_BY_DIAL.values() for kind in pair))


def kind_of(name: str) -> str:
    """A name is a kind, with more words after it if a bot has several species of that kind."""
    return next((kind for kind in KINDS if name.startswith(kind)), PLAIN_KIND)

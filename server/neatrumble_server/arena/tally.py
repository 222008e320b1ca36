"""The columns of a tally: an episode's raw, unweighted counts."""

COLUMNS = (
    "seconds",
    "alive",  # seconds
    "company",  # seconds in which the nearest enemy in sight was a person
    "beaconed",  # seconds alive while there was a beacon
    "shots",  # bolts and rockets fired
    "landed",  # of those, the ones that hurt an enemy
    "damage",
    "kill",
    "shield_hit",
    "shield_down",
    "asteroid",
    "suicide",
    "death",
    "powerup",
    "mine",
    "approach",  # nearness to the nearest enemy, summed over time; so too speed and beacon
    "speed",
    "fire",  # volleys
    "beacon",
    "accurate",  # seconds × (+1 if over half landed, else −1), entered when the episode closes
    "praise",
)
(
    SECONDS,
    ALIVE,
    COMPANY,
    BEACONED,
    SHOTS,
    LANDED,
    DAMAGE,
    KILL,
    SHIELD_HIT,
    SHIELD_DOWN,
    ASTEROID,
    SUICIDE,
    DEATH,
    POWERUP,
    MINES_LAID,
    APPROACH,
    SPEED,
    FIRE,
    BEACON,
    ACCURATE,
    PRAISE,
) = range(len(COLUMNS))

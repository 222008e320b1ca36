"""Physics, weapons, sensors, modes and scripted pilots. Knows no genomes."""

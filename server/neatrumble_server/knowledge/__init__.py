"""State machines and their compilation to genomes (KB-NEAT)."""

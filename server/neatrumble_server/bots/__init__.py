"""Where evolution meets the arena: brains, fitness, selection and the match."""

"""What lies over the arena: gauges, scores, chat and the side panels."""

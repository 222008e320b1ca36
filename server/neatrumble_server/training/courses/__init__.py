"""Training on courses: flights, the population that flies them, and keeping what was learned."""

"""The game as this window knows it: what the server has said, and what is predicted."""

"""The simulation, the evolution and the server that hosts them."""

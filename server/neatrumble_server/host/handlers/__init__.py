"""Where requests are dealt with. `dispatch` finds the desk, and checks the asker's rights."""

"""The screens of the window, one at a time: menus, waiting and the game."""

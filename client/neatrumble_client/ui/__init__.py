"""Widgets that are drawn afresh each frame, in units that scale with the window."""

"""Every picture and sound, made in code."""

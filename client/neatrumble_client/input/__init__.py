"""From keys, mouse and gamepad to controls."""

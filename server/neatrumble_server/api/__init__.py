"""The documented Python interface."""

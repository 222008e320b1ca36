"""The SQL library of saves."""

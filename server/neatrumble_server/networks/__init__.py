"""Networks as plain data: our JSON form, and those of other programs."""

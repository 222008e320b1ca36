"""What client and server must agree on: rules, catalogues, layouts and messages."""

"""How boot data is written, and when a running host keeps what it has."""

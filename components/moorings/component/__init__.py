"""How a component is built: its children, its lookups, its stored state and its adoption."""

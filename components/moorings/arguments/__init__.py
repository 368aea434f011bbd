"""What a component can be told. Each field declares its meaning, its limits and its effect."""

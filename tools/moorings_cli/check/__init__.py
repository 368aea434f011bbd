"""`moorings check`: one preview under the pack, and what only its plan can show."""

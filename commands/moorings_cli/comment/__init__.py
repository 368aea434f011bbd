"""`moorings comment`: keeps one comment for each stack in a merge request."""

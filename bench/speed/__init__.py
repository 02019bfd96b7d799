"""How long things take, beside the opponents."""

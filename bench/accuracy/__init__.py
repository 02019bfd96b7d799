"""How right the results are, beside simple baselines."""

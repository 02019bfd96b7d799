"""Tracking tables, as files or frames, in the shapes that people and their tools give them."""

"""One reader for each vendor's own files. `providers` chooses among them."""

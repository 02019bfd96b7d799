"""Tables, vendors' files, the stored match and open data."""

"""Networks as pure Linen modules: arrays in, arrays out, no I/O."""

"""Training: step, loop, sharding and resumable state."""

"""What a file leaves out: direction, goalkeepers, possession and the ball's state."""

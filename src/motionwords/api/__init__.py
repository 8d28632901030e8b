"""What Python users and the command call: whole jobs, from labels and videos to results."""

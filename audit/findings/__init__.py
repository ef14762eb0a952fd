"""What a user of a house should know about it, each under a stable code."""

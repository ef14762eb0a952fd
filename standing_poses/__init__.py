"""Where a robot stands to reach and open things, and what it costs to go between those places."""

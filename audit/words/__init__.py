"""What the names of things, rooms and states mean. They are hints, and never give geometry."""

"""The benchmark's tasks, and whether a house can host them. Works from a manifest alone."""

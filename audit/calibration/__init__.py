"""Measures the base and Navigate-to, and works out the length grades from sampled episodes."""

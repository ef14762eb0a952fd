"""Drives the base through a house in MuJoCo's physics."""

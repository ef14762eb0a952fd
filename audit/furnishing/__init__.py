"""Adds to a house the furniture that the tasks need and it lacks."""

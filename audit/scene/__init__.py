"""Finds a house's files and reads them into a scene."""

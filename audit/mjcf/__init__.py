"""Reads MJCF files and their meshes into bodies, shapes and joints, by MuJoCo's own rules."""

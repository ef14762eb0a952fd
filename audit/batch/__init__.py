"""Scans houses into an output folder: one or a hundred thousand, here or on a cluster."""

"""Runs any function over many items, in processes here or on a cluster. It knows no job."""

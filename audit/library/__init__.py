"""Walks and audits asset libraries."""

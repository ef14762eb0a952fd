"""Answers the benchmark's Phase 0 questions from what a run found."""

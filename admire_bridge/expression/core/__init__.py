"""Scores, permutations and false discovery rates, on arrays."""

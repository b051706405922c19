"""Differential expression by pooled permutations (after Scheid and Spang)."""

"""GISTIC2's output: reading it, comparing it with ours, and writing ours in its formats."""

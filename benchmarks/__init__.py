"""The benchmark command, `python -m benchmarks`. docs/speed.md gives its method.

A child starts with its parent's peak memory. So the command itself imports the standard library
alone, and `makers` and `floors`, which need more, run in processes of their own.
"""

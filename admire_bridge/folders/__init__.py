"""The result folder: its format, and saving and opening it."""

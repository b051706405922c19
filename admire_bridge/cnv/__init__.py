"""Recurrent copy-number events (ADMIRE: van Dyk, Reinders and Wessels, 2013)."""

"""From a matrix and a sample sheet to a checked study."""

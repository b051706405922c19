"""A chart is described once, as plain marks, and then drawn as a PDF, an SVG or a Figure.

matplotlib takes longer to import than most analyses take to run, so a report does without it.
"""

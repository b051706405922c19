"""The public functions and result objects, which join the other packages."""

"""Statistics and array operations that several analyses share."""

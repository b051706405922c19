"""What every run needs: options, errors, the audit, progress, threads, scratch arrays, numba."""

"""Tasks on a dask.distributed cluster. `parallel.workers` is the way in."""

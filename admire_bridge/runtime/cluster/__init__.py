"""Tasks on a dask.distributed cluster. `runtime.workers` is the way in."""

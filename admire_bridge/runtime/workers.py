"""Where an analysis does its work: on threads, or on the workers of a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.options import AnalysisOptions
from admire_bridge.runtime.parallel import Mapper, limit_blas, one_blas_thread, thread_map


@contextmanager
def workers(options: AnalysisOptions) -> Iterator[Mapper]:
    """A map over threads, or over the cluster of `options.scheduler`.

    A cluster gets a copy of the function, with all that it holds, once a call, and the tasks in
    batches; the results come back as copies. So all three must pickle, nothing may rely on an
    object's identity, and few large calls are cheaper than many small ones. The function must
    change nothing but its own caches, and a mapped array must not change once it has been sent.
    """
    if options.scheduler is None:
        spread = thread_map(options.threads, limit_blas)
    elif find_spec("distributed"):
        from admire_bridge.runtime.cluster.mapper import cluster_map

        spread = cluster_map(options.scheduler)
    else:
        raise InputError("A scheduler needs Dask. Install admire-bridge with its extra [dask].")
    with one_blas_thread(), spread as mapper:
        yield mapper

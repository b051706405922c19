"""Tell R's objects and files from others, without starting R."""

import os


def is_rds(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and str(value).lower().endswith(".rds")


def is_r_object(value: object) -> bool:
    return any(kind.__module__.startswith("rpy2.") for kind in type(value).__mro__)

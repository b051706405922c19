"""The largest input that is accepted. Each limit is far above real use."""

from admire_bridge.runtime.errors import InputError

LIMITS = {
    "bytes in a file, unpacked": 4 * 2**30,
    "rows in a file": 50_000_000,
    "columns in a table": 200_000,
    "segments": 50_000_000,
    "samples": 100_000,
    "markers": 50_000_000,
    "chromosomes": 10_000,
}
MAX_POSITION = 10**10


def refuse_past_limit(n: int, things: str, where: str = "The input") -> None:
    if n > LIMITS[things]:
        raise InputError(
            f"{where} is past the limit of {LIMITS[things]:,} {things}. "
            "Check that it is the right input, or split it."
        )

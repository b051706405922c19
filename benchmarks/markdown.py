"""Figures and tables as the manual shows them."""

from collections.abc import Sequence


def number(value: float) -> str:
    """Two significant digits, and all those before the point."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}" if value else "0"


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Nothing, if there are no rows."""
    head, *body = (f"| {' | '.join(row)} |" for row in [header, *rows])
    return "\n".join([f"### {title}", "", head, "|---" * len(header) + "|", *body]) if rows else ""

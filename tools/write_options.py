"""Write docs/options.md from the declared options."""

from pathlib import Path

import click

from admire_bridge.cli import main

PAGE = Path(__file__).parents[1] / "docs/options.md"
INTRODUCTION = """\
# Options

Python takes each option as a keyword (`--min-kernel` is `min_kernel`) and R in camel case
(`minKernel`). Where the shell takes a file, they also take a table in memory. This page is written
by `python tools/write_options.py`.
"""


def row_of(flag):
    names = ", ".join(f"`{form}`" for form in flag.opts + flag.secondary_opts)
    default = flag.default if isinstance(flag.default, str | int | float) else ""
    if isinstance(default, bool):
        default = "on" if default else "off"
    meaning = flag.help or ""
    if isinstance(flag.type, click.Choice):
        meaning += f" One of: {', '.join(flag.type.choices)}."
    return f"| {names} | {default} | {meaning.strip()} |"


def section(title, rows, note=""):
    table = ["| Option | Default | Meaning |", "|---|---|---|", *rows, ""] if rows else []
    return [f"## {title}\n", *([f"{note}\n"] if note else []), *table]


def page():
    context = click.Context(main)
    rows = {
        name: [
            row_of(flag)
            for flag in main.get_command(context, name).params
            if isinstance(flag, click.Option)
        ]
        for name in main.list_commands(context)
    }
    # Checking does nothing but read, so its options are those of reading.
    reading = rows["check"]
    lines = [INTRODUCTION, *section("Reading copy number", reading)]
    for name, own in rows.items():
        note = ""
        if set(reading) <= set(own):
            own = [row for row in own if row not in reading]
            note = "It takes the options for [reading copy number](#reading-copy-number)"
            note += ", and these." if own else "."
        lines += section(f"`admire {name}`", own, note)
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())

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
READING = "These are the options of `admire check`.\n"


def row_of(flag):
    names = ", ".join(f"`{form}`" for form in flag.opts + flag.secondary_opts)
    default = flag.default if isinstance(flag.default, str | int | float) else ""
    if isinstance(default, bool):
        default = "on" if default else "off"
    meaning = flag.help or ""
    if isinstance(flag.type, click.Choice):
        meaning += f" One of: {', '.join(flag.type.choices)}."
    return f"| {names} | {default} | {meaning.strip()} |"


def table(rows):
    return ["| Option | Default | Meaning |", "|---|---|---|", *rows, ""] if rows else []


def page():
    context = click.Context(main)
    commands = {
        name: {
            row_of(flag): flag.opts[-1]
            for flag in main.get_command(context, name).params
            if isinstance(flag, click.Option)
        }
        for name in main.list_commands(context)
    }
    # Checking does nothing but read, so its options are those of reading.
    reading = commands.pop("check")
    lines = [INTRODUCTION, "## Reading copy number\n", READING, *table(reading)]
    # Each row stands once, with the first command that has it.
    listed_with = {}
    for name, flags in commands.items():
        lines.append(f"## `admire {name}`\n")
        if reading.keys() <= flags.keys():
            lines.append("It takes the options for [reading copy number](#reading-copy-number).\n")
            flags = {row: flag for row, flag in flags.items() if row not in reading}
        for earlier in commands:
            if same := [f"`{flags[row]}`" for row in flags if listed_with.get(row) == earlier]:
                lines.append(f"As in `admire {earlier}`: {', '.join(same)}.\n")
        new = [row for row in flags if row not in listed_with]
        listed_with |= dict.fromkeys(new, name)
        lines += table(new)
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())

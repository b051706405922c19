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


def page():
    lines = [INTRODUCTION]
    context = click.Context(main)
    for name in main.list_commands(context):
        lines += [f"## `admire {name}`\n", "| Option | Default | Meaning |", "|---|---|---|"]
        for flag in main.get_command(context, name).params:
            if isinstance(flag, click.Option):
                names = ", ".join(f"`{form}`" for form in flag.opts + flag.secondary_opts)
                default = flag.default if isinstance(flag.default, str | int | float) else ""
                if isinstance(default, bool):
                    default = "on" if default else "off"
                meaning = flag.help or ""
                if isinstance(flag.type, click.Choice):
                    meaning += f" One of: {', '.join(flag.type.choices)}."
                lines.append(f"| {names} | {default} | {meaning.strip()} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())

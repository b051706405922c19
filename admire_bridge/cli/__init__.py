"""The `admire` command. Each subcommand reads, calls the public API and writes."""

import atexit
import gc
import os
import signal
import sys
import warnings
from importlib import import_module

import click

from admire_bridge.runtime.errors import InputError
from admire_bridge.runtime.version import __version__

_COMMANDS = ["cnv", "validate", "twilight", "dosage", "compare", "check", "demo"]
# Python looks for garbage after every 700 new objects, and the libraries bring half a million.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _BadInput(click.ClickException):
    exit_code = 2


class _Admire(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except InputError as error:
                raise _BadInput(str(error)) from error


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"Warning: {message}", err=True)


@click.group(cls=_Admire, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="admire-bridge")
def main() -> None:
    """Recurrent copy-number events and differential expression."""
    # A batch system ends a job with this signal. Exiting removes what is half written.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, earlier))
    if "numpy" not in sys.modules:  # the process is ours, and not a program's that calls `main`
        _start_and_end_quickly()


def _start_and_end_quickly() -> None:
    # OpenBLAS would start a thread for each core, which spins and is never given work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)

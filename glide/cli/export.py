from pathlib import Path

import click

from glide.cli._options import PATH, card_option, mip_rule_option
from glide.cli._terminal import printable, progress
from glide.errors import UsageError
from glide.text import counted


@click.command
@click.argument("traces", type=PATH, nargs=-1, metavar="TRACE...", help="One trace, or with --kit any number.")
@click.option("--out", "-o", type=PATH, required=True, metavar="DIR", help="A new or empty folder.")
@click.option(
    "--tmus",
    type=click.IntRange(1, 2),
    metavar="N",
    help="Export for a card with N TMUs. With 1, it has 2 MiB of each memory.",
)
@click.option("--hex", "with_hex", is_flag=True, help="Also write it all as text for $readmemh.")
@click.option(
    "--kit", is_flag=True, help="Write a kit to run on a real card or an emulated PC, with Windows 98 or later."
)
@card_option
@mip_rule_option
def command(
    traces: tuple[Path, ...],
    out: Path,
    tmus: int | None,
    with_hex: bool,
    kit: bool,
    card: str | None,
    mip_rule: str | None,
) -> None:
    """Write files for a hardware test bench, or a kit for a real card.

    A kit with no TRACE has the probes, which each ask the card about one doubtful rule. --card and --mip-rule say what
    its results are compared with. `glide verdict` reads the folder that comes back.
    """
    if kit and (tmus or with_hex):
        raise UsageError("--tmus and --hex are for a test bench, and not for --kit. A kit takes --card")
    if not kit and (card or mip_rule):
        raise UsageError("--card and --mip-rule need --kit. A test bench gets the trace's own, or takes --tmus")
    if not kit and len(traces) != 1:
        raise UsageError("name one trace to export for a test bench, or give --kit")
    summary = _export_kit(traces, out, card, mip_rule) if kit else _export_for_bench(traces[0], out, tmus, with_hex)
    print(printable(summary))


def _export_for_bench(trace: Path, out: Path, tmus: int | None, with_hex: bool) -> str:
    from glide.testbench import export

    with progress(trace.name) as update:
        manifest = export(trace, out, tmus=tmus, with_hex=with_hex, on_progress=update)
    frames, card = manifest["frames"], f"a {manifest['card']} with {counted(manifest['tmus'], 'TMU')}"
    return f"Wrote {frames[-1]['writes']:,} bus writes and {counted(len(frames), 'frame')} for {card} to {out}"


def _export_kit(traces: tuple[Path, ...], out: Path, card: str | None, mip_rule: str | None) -> str:
    from glide.compare import find_traces
    from glide.kit.writer import BATCH_FILE, write_kit

    with progress("Writing the kit") as update:
        count = write_kit(out, find_traces(*traces), card=card, mip_rule=mip_rule, on_progress=update)
    return (
        f"Wrote a kit with {counted(count, 'trace' if traces else 'probe')} to {out}. "
        f"Run {BATCH_FILE} on the other machine, and give the folder that comes back to glide verdict."
    )

"""`fsm`: a designer's tools for state machines."""

from pathlib import Path
from typing import Annotated

import typer

from neatrumble_server.cli.options import Force, Json, Seed, report
from neatrumble_server.extras import require
from neatrumble_shared.errors import UserError, unknown
from neatrumble_shared.util.outputs import Outputs

_PICTURES = (".png", ".svg", ".pdf")

group = typer.Typer(name="fsm", no_args_is_help=True, help="Write, check and draw state machines.")

Source = Annotated[
    str, typer.Argument(metavar="FILE", help="A machine's TOML file, or an example's name.")
]


@group.command()
def check(
    source: Source,
    steps: Annotated[int, typer.Option(min=1, max=10_000_000, help="Steps to compare.")] = 20_000,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Find mistakes in a machine, and run it beside its compiled network."""
    from neatrumble_server.bots.from_machine import grounded, machine_brain
    from neatrumble_server.knowledge.advice import advice
    from neatrumble_server.knowledge.checking import compare
    from neatrumble_server.knowledge.compiler import compile_machine
    from neatrumble_server.knowledge.files import load_machine

    machine = load_machine(source)
    reason, warnings = grounded(machine), advice(machine)
    genome = compile_machine(machine) if reason else machine_brain(machine).genomes[0]
    verdict = compare(machine, genome, steps, seed)
    sizes = {
        "states": len(machine.states),
        "transitions": len(machine.rules),
        "hidden_nodes": len(genome.nodes) - genome.first_hidden,
        "links": len(genome.links),
    }
    lines = [
        *(f"warning: {warning}" for warning in warnings),
        ", ".join(f"{what.replace('_', ' ')}: {count}" for what, count in sizes.items()),
        f"{verdict.disagreements:,} disagreements in {steps:,} steps ({verdict.on_threshold:,} on "
        f"a threshold, {verdict.contested:,} with rules in conflict)",
        f"It is not for the arena: {reason}." if reason else "It can fly a ship.",
    ]
    result = {**verdict._asdict(), **sizes, "flies": reason is None, "warnings": warnings}
    report(result, "\n".join(lines), as_json)
    if verdict.disagreements:
        raise UserError("the network does not match the machine; please report this, with the file")


@group.command()
def draw(
    source: Source,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="PNG, SVG or PDF. Default: the machine's name, as PNG."),
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Picture a machine and its network."""
    require("lab", "fsm draw")
    from neatrumble_server.knowledge.drawing import draw as draw_machine
    from neatrumble_server.knowledge.files import load_machine

    machine = load_machine(source)
    out = out or Path(f"{Path(source).stem}.png")
    if out.suffix.lower() not in _PICTURES:
        raise UserError(f"--out must end in one of {', '.join(_PICTURES)}")
    with Outputs(out, force=force, inputs=[source]).replacing(out) as scratch:
        draw_machine(machine, scratch)
    report({"file": str(out)}, f"Drew {out}", as_json)


@group.command()
def examples(as_json: Json = False) -> None:
    """List the machines that ship with neatrumble."""
    from neatrumble_server.knowledge import files

    found = {name: files.summary(text) for name, text in files.examples().items()}
    report(found, "\n".join(f"{name:19}{line}" for name, line in found.items()), as_json)


@group.command()
def new(
    file: Annotated[Path, typer.Argument(help="The TOML file to make.")],
    like: Annotated[str, typer.Option(metavar="EXAMPLE", help="The example to copy.")] = "chaser",
    force: Force = False,
) -> None:
    """Start a machine file from an example."""
    from neatrumble_server.knowledge import files

    shipped, name = files.examples(), like.strip().lower().removesuffix(".toml")
    if name not in shipped:
        raise unknown("example", like, shipped)
    if file.suffix.lower() != ".toml":
        raise UserError(f"a machine's file name ends in .toml: try {file}.toml")
    Outputs(file, force=force).write(file, shipped[name].encode())
    print(f"Made {file}, a copy of {name}")


@group.command()
def sensors() -> None:
    """List what a machine can read in the arena."""
    from neatrumble_shared.dials import DIAL_NAMES
    from neatrumble_shared.sensors import (
        DIAL_FEATURES,
        FEATURES,
        HILL_FEATURES,
        KINDS,
        OWN_FEATURES,
        RANGE_FEATURES,
        THREAT_FEATURES,
        THREAT_SPANS,
    )

    slots = (kind if count == 1 else f"{kind}1..{count}" for kind, count in KINDS.items())
    print(f"OBJECT is one of these, 1 being the nearest:\n  {', '.join(slots)}")
    for slot, features in (
        ("OBJECT", FEATURES),
        ("hill", HILL_FEATURES),
        ("self", OWN_FEATURES),
        (f"threat1..{THREAT_SPANS}", THREAT_FEATURES),
        ("range", RANGE_FEATURES),
        ("dial_NAME", DIAL_FEATURES),
    ):
        print()
        for feature, (low, high, meaning, *_) in features.items():
            print(f"{slot + '.' + feature:19}{low:2} to {high}  {meaning}")
    print(f"NAME is one of {', '.join(DIAL_NAMES)}. fire and mine have no x or y.")

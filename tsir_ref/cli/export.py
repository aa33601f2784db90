"""``tsir export``: write a model as a C header, and say what it needs on a device."""

from argparse import Namespace
from pathlib import Path

from tsir_ref.cli.outputs import check_outputs
from tsir_ref.cli.terminal import show_facts, show_json
from tsir_ref.deploy.export import c_name, export_c
from tsir_ref.models.loading import load_model


def run(arguments: Namespace) -> None:
    model, output = load_model(arguments.model), arguments.output
    check_outputs([output], [Path(arguments.model)])
    footprint, name = export_c(model, output), c_name(output)
    if arguments.json:
        show_json(
            {
                "name": name,
                "flash": footprint.flash,
                "ram": footprint.ram,
                "sample_rate": model.sample_rate,
                "output": output,
            }
        )
        return
    min_length, max_length = model.schema.query_lengths
    channels = model.schema.channel_titles
    rate = f" at {model.sample_rate:g} Hz" if model.sample_rate else ""
    show_facts(
        [
            ("model", f"{arguments.model}: {model}"),
            ("input", f"{min_length:,} to {max_length:,} samples{rate}, each of {channels}"),
            ("flash", f"about {footprint.flash / 1000:,.1f} kB"),
            ("RAM", f"{footprint.ram / 1000:,.1f} kB, besides your samples"),
            ("wrote", f"{output}, with {name}_predict and {name}_classify"),
        ]
    )

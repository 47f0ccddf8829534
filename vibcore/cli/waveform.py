"""`vibcore waveform`: a reading from each waveform file."""

import argparse
from pathlib import Path

from vibcore.cli.inputs import print_table
from vibcore.files.samples import read_samples
from vibcore.files.sizes import file_bytes
from vibcore.files.waveforms import ACCELERATIONS, VELOCITIES, Setup, read_waveform
from vibcore.readings.columns import AXES
from vibcore.waveform import waveform_readings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="Instantel, Vibracord or a logger's CSV")
    parser.add_argument("--encoding", default="utf-8", help="of files that are not UTF-8, such as cp1252")
    parser.add_argument("--band", nargs=2, type=float, metavar=("LOW", "HIGH"), help="keep only these frequencies (Hz)")
    logger = parser.add_argument_group("for a logger's file")
    for axis in (*AXES, "air"):
        logger.add_argument(f"--{axis}", metavar="COLUMN", help="its heading, or its number from 1")
    logger.add_argument("--rate", type=float, metavar="HZ", help="samples a second")
    logger.add_argument("--unit", choices=[*VELOCITIES, *ACCELERATIONS], default="", help="after --factor")
    logger.add_argument("--factor", type=float, default=1.0, help="calibration, in --unit per volt (default: 1)")
    logger.add_argument("--air-factor", type=float, default=1.0, metavar="FACTOR", help="Pa per volt (default: 1)")
    logger.add_argument("--full-scale", type=float, default=Setup.full_scale, metavar="VOLTS", help="where it clips")


def run(arguments: argparse.Namespace) -> None:
    setup = Setup(
        columns={axis: column for axis in (*AXES, "air") if (column := getattr(arguments, axis))},
        rate_hz=arguments.rate,
        unit=arguments.unit,
        factor=arguments.factor,
        air_factor=arguments.air_factor,
        full_scale=arguments.full_scale,
        band_hz=arguments.band,
    )
    files = (read_samples(path.name, file_bytes(path), arguments.encoding) for path in arguments.files)
    print_table(waveform_readings(read_waveform(samples, setup) for samples in files))

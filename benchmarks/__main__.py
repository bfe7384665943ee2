"""Time isoplot, and count its wrong pixels, beside its peers."""

import argparse

from . import accuracy, bands, costly, curves, surfaces

PARTS = {
    "curves": curves.report_arrays,
    "figures": curves.report_figures,
    "bands": bands.report,
    "surfaces": surfaces.report,
    "accuracy": accuracy.report,
    "costly": costly.report,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
for part in parser.parse_args().only:
    PARTS[part]()
    print()

"""Time isoplot, and count its wrong pixels, beside its peers."""

import argparse

from . import accuracy, bands, costly, curves, data, explorer, formulas, large, meshes, surfaces

PARTS = {
    "curves": curves.report_arrays,
    "figures": curves.report_figures,
    "large": large.report,
    "bands": bands.report,
    "explorer": explorer.report,
    "surfaces": surfaces.report,
    "meshes": meshes.report,
    "data": data.report,
    "networks": data.report_networks,
    "accuracy": accuracy.report,
    "costly": costly.report,
}

SLOW_PARTS = {"formulas": formulas.report}  # run only when named

if __name__ == "__main__":
    parts = PARTS | SLOW_PARTS
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=PARTS, help="the parts to run")
    for part in parser.parse_args().only:
        parts[part]()
        print()

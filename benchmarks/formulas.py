"""How often a random formula is drawn with a fault, by the judge of the property test."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tests.formulas import faults, random_formula, text

from .timing import print_header, print_row

COUNT = 500


def report() -> None:
    tally: Counter[str] = Counter()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as processes:
        formulas = [random_formula(seed) for seed in range(COUNT)]
        for seed, found in enumerate(processes.map(faults, formulas, chunksize=10)):
            tally["warned" if found is None else "flagged" if found else "right"] += 1
            if found:
                print(f"{seed}: {text(formulas[seed])}: {found}", flush=True)
    print_header("Formulas", "Right", "Warned", "Flagged")
    print_row(COUNT, tally["right"], tally["warned"], tally["flagged"])

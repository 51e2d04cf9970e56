"""Time ctree beside its peers, and print Markdown tables of the times, ratios and targets.

Install with ``pip install ".[plot,sql,dask]" --group benchmark``. J48 needs Debian's weka and a
JDK; rpart and C5.0 need an ``Rscript`` on the path that has the packages rpart and C50. With no
section named all run, except that --quick and --ours leave out accuracy and distributed.
"""

import argparse
import json
import os
import sys
from importlib import import_module
from pathlib import Path

TIMED = {  # a section is the function of its name in this module
    "classification": "fitting",
    "regression": "fitting",
    "other_tables": "fitting",
    "shapes": "fitting",
    "flights": "fitting",
    "originals": "fitting",
    "cross_validation": "fitting",
    "threads": "fitting",
    "prediction": "using",
    "containers": "using",
    "measures": "using",
    "startup": "using",
    "operations": "using",
    "memory": "scaling",
}
REPORTS = ("accuracy", "distributed")  # modules whose report() prints its own tables, at one size


def main():
    options = parse_options()
    # Libraries size their thread pools on import, so these are set before any of them loads.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")
    # With this folder itself on the path, our modules would hide packages of the same name.
    sys.path[0] = str(Path(__file__).resolve().parent.parent)
    from benchmarks import reporting, timing

    bench = timing.Bench(options.quick, options.ours, options.cpu_time)
    results = {"setup": reporting.setup(bench), "sections": {}}
    print(reporting.setup_table(results["setup"]))
    for name in options.sections:
        print(f"\n## {name.replace('_', ' ').capitalize()}\n", flush=True)
        if name in REPORTS:
            import_module(f"benchmarks.{name}").report()
            continue
        section = getattr(import_module(f"benchmarks.{TIMED[name]}"), name)
        results["sections"][name] = rows = list(section(bench))
        print(reporting.section_text(section, rows), flush=True)
        if options.json:  # after each section, so that an interrupted run keeps what it has
            text = json.dumps(results, indent=1, default=vars)
            options.json.write_text(text + "\n", encoding="utf-8")


def parse_options():
    known = [*TIMED, *REPORTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="section", help=", ".join(known))
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to check that it runs")
    parser.add_argument("--ours", action="store_true", help="skip the peers")
    parser.add_argument(
        "--cpu-time", action="store_true", help="steadier than wall time on a busy machine"
    )
    parser.add_argument("--json", type=Path, metavar="PATH", help="also write the results here")
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in known]:
        parser.error(f"no section {unknown[0]!r}; choose from {', '.join(known)}")
    options.sections = options.sections or (list(TIMED) if options.quick or options.ours else known)
    return options


if __name__ == "__main__":
    main()

"""Measures Heddle: by itself, or beside tuned Hadoop with the same stock client."""

import argparse
import sys

import admission
import burst
import core
import failover
import footprint
import latency
import listing
import localization
import pages
import replay
import scale
import shuffle
import throughput
from harness import tools

# Each module has add_arguments(parser) and run(options), which returns a Report or a Table.
BENCHMARKS = {
    "admission": admission,
    "burst": burst,
    "core": core,
    "failover": failover,
    "footprint": footprint,
    "latency": latency,
    "listing": listing,
    "localization": localization,
    "pages": pages,
    "replay": replay,
    "scale": scale,
    "shuffle": shuffle,
    "throughput": throughput,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    commands = parser.add_subparsers(dest="benchmark")
    for name, module in BENCHMARKS.items():
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
        )
        command.add_argument(
            "--json", action="store_true", help="print only the last line, which is JSON"
        )
        module.add_arguments(command)
    options = parser.parse_args()

    if options.benchmark is None:
        parser.print_help()
        return
    if not tools.HEDDLE.exists():
        sys.exit(f"{tools.HEDDLE} does not exist: run `make build` first")
    report = BENCHMARKS[options.benchmark].run(options)
    if not options.json:
        print(report.as_table())
    print(report.as_json())


if __name__ == "__main__":
    main()

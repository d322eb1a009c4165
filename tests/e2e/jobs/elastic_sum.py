"""Sums numbers with a shuffle, idles until told to go on, then reads that shuffle again.

usage: elastic_sum.py MAP_GATE BUSY_GATE IDLE_GATE RESULT
"""

import json
import operator
import sys
from pathlib import Path

from gated import pass_gate, wait_until_open
from pyspark import SparkContext


def main(map_gate, busy_gate, idle_gate, result):
    def by_remainder(numbers):
        pass_gate(map_gate)
        return [(number % 3, number) for number in numbers]

    with SparkContext() as spark:
        # One map task, so that one executor holds all of the shuffle's files.
        sums = spark.range(1000, numSlices=1).mapPartitions(by_remainder).reduceByKey(operator.add)
        sums.count()
        spark.parallelize([busy_gate] * 2, 2).foreach(pass_gate)
        wait_until_open(idle_gate)
        Path(result).write_text(json.dumps(sorted(sums.collect())))


if __name__ == "__main__":
    main(*sys.argv[1:])

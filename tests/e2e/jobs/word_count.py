"""Counts words with a shuffle. Each input arrives by a different route.

usage: word_count.py GATE RESULT, with --files words.txt and --archives ANY#dictionary
"""

import json
import operator
import os
import sys
from pathlib import Path

from gated import pass_gate
from pyspark import SparkContext

REPEATS = 4


def read_words(gate):
    pass_gate(gate)
    ignored = Path("dictionary/lists/ignored.txt").read_text().split()
    return [(word, 1) for word in Path("words.txt").read_text().split() if word not in ignored]


def main(gate, result):
    with SparkContext() as spark:
        words = spark.parallelize([gate] * REPEATS, REPEATS).flatMap(read_words)
        counts = words.reduceByKey(operator.add, numPartitions=3).collectAsMap()
        answer = {"counts": counts, "driver_container": os.environ.get("CONTAINER_ID")}
        Path(result).write_text(json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])

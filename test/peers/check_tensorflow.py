"""Compares the extension with TensorFlow on seeded random cases."""

import argparse
import importlib
import math
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

import apsw
import tensorflow as tf
from case import MAKERS, REFUSED, Case
from values import Draw, Tensor, from_sql, from_tf, to_sql

for module in ("gather_cases", "feature_cases", "conversion_cases", "fill_cases", "variant_cases"):
    importlib.import_module(module)

VERDICTS = ("agree", "both refuse", "documented", "failed")
SHOWN_FAILURES = 3  # of each op


def ask_tensorflow(question: Callable[[], Any]) -> Any:
    try:
        answer = question()
    except (tf.errors.OpError, ValueError):
        return REFUSED
    return answer if isinstance(answer, str | bytes) else from_tf(answer)


def ask_sql(db: apsw.Connection, case: Case) -> tuple[Any, str]:
    """Our answer, and how to show what was asked."""
    parameters: list[Any] = []
    call = case.sql.format(*(to_sql(argument, parameters) for argument in case.arguments))
    asked = f"{call}\n    with {parameters}"
    # A scalar result is a plain SQL value: text must stay a string, and NaN has become NULL.
    value = "iif(typeof(r) = 'blob', r, ragged_scalar(r))"
    shown = "CAST(ragged_json(t) AS BLOB), ragged_type(t), ragged_ndim(t)"
    read = "r FROM result" if case.then else f"{shown} FROM (SELECT {value} AS t FROM result)"
    query = f"WITH result(r) AS MATERIALIZED (SELECT {call}) SELECT {read}"
    try:
        (row,) = db.execute(query, parameters)
    except apsw.Error as error:
        if not str(error).removeprefix(f"{type(error).__name__}: ").startswith("ragged_"):
            return error, asked
        return REFUSED, f"{asked}\n    {error}"
    if row[0] is None:
        return Tensor(math.nan, "float64", 0), asked
    return (case.then(row[0]) if case.then else from_sql(*row)), asked


def same(ours: Any, theirs: Any) -> bool:
    """By repr, which tells -0.0 from 0.0 and takes NaN as equal to itself."""
    if isinstance(ours, Tensor) and isinstance(theirs, Tensor) and not ours.rank + theirs.rank:
        return repr(ours.items) == repr(theirs.items)  # SQL has only one kind of real
    return repr(ours) == repr(theirs)


def judge(db: apsw.Connection, case: Case) -> tuple[str, str]:
    """The verdict, and the name of the difference or an account of the failure."""
    ours, asked = ask_sql(db, case)
    theirs = ask_tensorflow(case.tensorflow)
    if same(ours, theirs):
        return "both refuse" if ours is REFUSED else "agree", ""
    if case.difference and same(ours, ask_tensorflow(case.difference.ours)):
        return "documented", case.difference.name
    return "failed", f"{asked}\n    ours:   {ours}\n    theirs: {theirs}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension", help="the path of ragged.so")
    parser.add_argument("--cases", type=int, default=120_000, help="how many, at least")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=sorted(MAKERS), metavar="OP")
    arguments = parser.parse_args()
    if arguments.cases < 1:
        parser.error("--cases must be at least 1")

    tf.get_logger().setLevel("ERROR")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    db = apsw.Connection(":memory:")
    db.enable_load_extension(True)
    db.load_extension(arguments.extension)

    makers = {name: MAKERS[name] for name in arguments.only or MAKERS}
    shares = sum(share for _, share in makers.values())
    total: Counter[str] = Counter()
    differences: Counter[str] = Counter()
    print(f"TensorFlow {tf.__version__}, SQLite {apsw.sqlite_lib_version()}")
    print(f"{'op':28}" + "".join(f"{verdict:>13}" for verdict in VERDICTS))
    for name, (maker, share) in makers.items():
        counts: Counter[str] = Counter()
        for number in range(math.ceil(arguments.cases * share / shares)):
            verdict, detail = judge(db, maker(Draw(f"{arguments.seed}/{name}/{number}")))
            counts[verdict] += 1
            if verdict == "documented":
                differences[detail] += 1
            elif verdict == "failed" and counts[verdict] <= SHOWN_FAILURES:
                print(f"FAILED {name} {number}: {detail}")
        print(f"{name:28}" + "".join(f"{counts[v]:13}" for v in VERDICTS), flush=True)
        total += counts
    print(f"{'total':28}" + "".join(f"{total[v]:13}" for v in VERDICTS))
    for name, count in differences.most_common():
        print(f"documented difference '{name}': {count}")
    print(f"{total.total() - total['failed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())

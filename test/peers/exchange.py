"""Round trips through files, between the bare sqlite3 shell and real NumPy and tf.data.

Usage: exchange.py EXTENSION
"""

import io
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

EXTENSION = Path(sys.argv[1]).resolve()
NUMBERS = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
NUMBERS += ["float16", "float32", "float64"]
SHAPES = [(), (0,), (7,), (1000,), (3, 0, 2), (17, 31), (2, 3, 4, 5)]
WORDS = ["", "a", "it's", 'q"\\', "é", "日本語", "😀", "a\0b", "line\nend", "x" * 300]
LEAVES: dict[str, Callable[[], Any]] = {
    "int": lambda: random.randrange(-(2**63), 2**63) >> random.randrange(64),
    "float32": lambda: random.randrange(-4000, 4000) / 16,
    "text": lambda: random.choice(WORDS),
}
TF_TYPES = {"int": tf.int64, "float32": tf.float32, "text": tf.string}
FEATURES = {f"{kind}{rank}": (kind, rank) for kind in LEAVES for rank in (1, 2, 3)}

Checks = Iterator[tuple[str, bool]]


def shell(script: str) -> str:
    """The script's output, and then its errors."""
    done = subprocess.run(
        ["sqlite3", "-batch", "-bail", "-init", os.devnull, "-cmd", f'.load "{EXTENSION}"'],
        input=script,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return done.stdout + done.stderr


def npy_bytes(array: Any, version: tuple[int, int] | None = None) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)  # type: ignore[no-untyped-call]
    return file.getvalue()


def random_array(dtype: str, shape: tuple[int, ...]) -> Any:
    count = int(np.prod(shape))
    if dtype in ("str", "bytes"):
        words = random.choices(WORDS, k=count)
        return np.array(words if dtype == "str" else [w.encode() for w in words], dtype).reshape(
            shape
        )
    bits = np.frombuffer(random.randbytes(8 * count), dtype if dtype != "bool" else "u1")[:count]
    if dtype in ("bool", "uint64"):
        bits = bits & 1 if dtype == "bool" else bits >> 1
    return np.where(np.isfinite(bits), bits, 0).astype(dtype).reshape(shape)


def check_npy() -> Checks:
    """We read each layout that NumPy writes, and write the bytes that it would."""
    for dtype in [*NUMBERS, "str", "bytes"]:
        for shape in SHAPES:
            array = random_array(dtype, shape)
            order, layout = random.choice("<>"), random.choice("CF")
            stored = array.astype(array.dtype.newbyteorder(order), order=layout)
            Path("in.npy").write_bytes(npy_bytes(stored, (random.randint(1, 3), 0)))
            Path("out.npy").write_bytes(b"")
            tensor = "ragged_from_npy(readfile('in.npy'))"
            tensor = tensor if shape else f"ragged_scalar({tensor})"
            shell(f"SELECT writefile('out.npy', ragged_to_npy({tensor}, '{dtype}'));")
            yield (
                f"npy {order}{dtype} {layout} {shape}",
                Path("out.npy").read_bytes() == npy_bytes(array),
            )


def check_float16() -> Checks:
    """Every half, every tie between two, and the doubles on each side of the ties."""
    halves = np.arange(0x7C01, dtype="u2").view("f2")
    wide = np.append(halves[:-1].astype("f8"), 65536)
    ties = (wide[:-1] + wide[1:]) / 2
    doubles = np.concatenate([wide, ties, np.nextafter(ties, 0), -np.nextafter(ties, np.inf)])
    for source, dtype in [(halves, "float64"), (doubles, "float16")]:
        np.save("in.npy", source)
        tensor = "ragged_from_npy(readfile('in.npy'))"
        shell(f"SELECT writefile('out.npy', ragged_to_npy({tensor}, '{dtype}'));")
        with np.errstate(over="ignore"):
            yield f"to {dtype}", np.load("out.npy").tobytes() == source.astype(dtype).tobytes()


def random_lists(kind: str, rank: int) -> Any:
    if rank == 0:
        return LEAVES[kind]()
    return [random_lists(kind, rank - 1) for _ in range(random.choice([0, 1, 2, 5]))]


def random_rows() -> list[dict[str, Any]]:
    return [{name: random_lists(*form) for name, form in FEATURES.items()} for _ in range(200)]


def check_writing_records() -> Checks:
    rows = random_rows()
    Path("rows.json").write_text(json.dumps(rows))
    pairs = ", ".join(
        f"'{name}', ragged(value -> '{name}', '{kind}', 'ndim={rank}')"
        for name, (kind, rank) in FEATURES.items()
    )
    shell(f"""
        SELECT writefile('ours.tfrecord', ragged_to_tfrecord(
            ragged_to_example('key', key, 'absent', NULL, 'untyped', ragged('[]'), {pairs}), -key))
        FROM json_each(CAST(readfile('rows.json') AS TEXT));""")
    features = {
        "key": tf.io.FixedLenFeature([], tf.int64),
        "absent": tf.io.FixedLenFeature([], tf.int64, -1),
        "untyped": tf.io.RaggedFeature(tf.string),
    }
    for name, (kind, rank) in FEATURES.items():
        lengths = [
            tf.io.RaggedFeature.RowLengths(f"{name}$row_lengths_{d}") for d in range(1, rank)
        ]
        features[name] = tf.io.RaggedFeature(TF_TYPES[kind], partitions=lengths)
    records = next(iter(tf.data.TFRecordDataset("ours.tfrecord").batch(len(rows))))
    batch = tf.io.parse_example(records, features)
    yield "records in key order", batch["key"].numpy().tolist() == list(range(len(rows)))[::-1]
    yield "NULL leaves a feature out", set(batch["absent"].numpy()) == {-1}
    yield "an untyped list fits any type", batch["untyped"].to_list() == [[]] * len(rows)
    for name in FEATURES:
        theirs = json.loads(json.dumps(batch[name].to_list(), default=bytes.decode))
        yield f"tf.data reads {name}", theirs == [row[name] for row in reversed(rows)]


def example_of(row: dict[str, Any]) -> Any:
    example = tf.train.Example()
    for name, (kind, rank) in FEATURES.items():
        items = row[name]
        for d in range(1, rank):
            lengths = example.features.feature[f"{name}$row_lengths_{d}"].int64_list
            lengths.value.extend(map(len, items))
            items = [item for inner in items for item in inner]
        feature = example.features.feature[name]
        if kind == "text":
            feature.bytes_list.value.extend(word.encode() for word in items)
        else:
            (feature.int64_list if kind == "int" else feature.float_list).value.extend(items)
    return example


def check_reading_records() -> Checks:
    rows = random_rows()
    for compression in ("", "GZIP", "ZLIB"):
        with tf.io.TFRecordWriter(f"theirs{compression}", compression) as writer:
            for row in rows:
                writer.write(example_of(row).SerializeToString())
    for name in FEATURES:
        lines = shell(f"""SELECT ragged_json(ragged_from_example(value, '{name}'))
            FROM ragged_from_tfrecord(readfile('theirs'));""").splitlines()
        yield f"we read {name}", list(map(json.loads, lines)) == [row[name] for row in rows]
    same = shell("""SELECT ragged_to_tfrecord(value, row) = readfile('theirs')
        FROM ragged_from_tfrecord(readfile('theirs'));""")
    yield "the same file again", same == "1\n"
    for compression in ("GZIP", "ZLIB"):
        message = shell(f"SELECT * FROM ragged_from_tfrecord(readfile('theirs{compression}'));")
        yield f"{compression} is named", f"compressed with {compression.lower()}" in message


def check_refused_arrays() -> Checks:
    archive = io.BytesIO()
    np.savez(archive, x=np.zeros(1))
    for cause, file in {
        "zip archive": archive.getvalue(),
        "pickled": npy_bytes(np.array([[1], []], object)),
        "structured": npy_bytes(np.zeros(1, [("shape", "i4")])),
        "'<c16'": npy_bytes(np.zeros(1, complex)),
        "'<M8[D]'": npy_bytes(np.zeros(1, "M8[D]")),
        "9223372036854775808": npy_bytes(np.array([2**63], "u8")),
        "rank 17": npy_bytes(np.zeros([1] * 17)),
    }.items():
        yield f"{cause} is named", cause in shell(f"SELECT ragged_from_npy(x'{file.hex()}');")


def main() -> int:
    random.seed(1)
    suites = [check_npy, check_float16, check_refused_arrays]
    suites += [check_writing_records, check_reading_records]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        results = [result for suite in suites for result in suite()]
    failed = [name for name, passed in results if not passed]
    for name in failed:
        print("FAILED", name)
    print(f"{len(results) - len(failed)} passed, {len(failed)} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())

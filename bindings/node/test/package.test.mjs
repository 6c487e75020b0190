import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute, join } from "node:path";
import { test } from "node:test";

import Database from "better-sqlite3";
import { getLoadablePath, load, typedArray } from "sqlite-ragged";

import { SOURCE } from "./folders.mjs";

const require = createRequire(import.meta.url);
const db = new Database(":memory:");
load(db);

/** @type {(sql: string, ...values: unknown[]) => any} */
const one = (sql, ...values) => db.prepare(sql).pluck().get(...values);

test("require gives what import does", () => {
  assert.deepEqual(require("sqlite-ragged"), { getLoadablePath, load, typedArray });
});

test("the path loads by itself", () => {
  assert.ok(isAbsolute(getLoadablePath()));
  const other = new Database(":memory:").loadExtension(getLoadablePath());
  assert.equal(other.prepare("SELECT ragged_sum('[1,2]')").pluck().get(), 3);
});

test("the package has the extension's version", () => {
  const { version } = JSON.parse(readFileSync(join(SOURCE, "package.json"), "utf8"));
  assert.equal(version, one("SELECT ragged_version()"));
});

const ARRAYS = {
  int8: Int8Array.of(-128, 0, 127),
  uint8: Uint8Array.of(0, 7, 255),
  int16: Int16Array.of(-32768, 0, 32767),
  uint16: Uint16Array.of(0, 7, 65535),
  int32: Int32Array.of(-(2 ** 31), 0, 2 ** 31 - 1),
  uint32: Uint32Array.of(0, 7, 2 ** 32 - 1),
  int64: BigInt64Array.of(-(2n ** 63n), 2n ** 53n + 1n, 2n ** 63n - 1n),
  uint64: BigUint64Array.of(0n, 7n, 2n ** 63n - 1n),
  float32: Float32Array.of(0.1, -Infinity, NaN),
  float64: Float64Array.of(0.1, -0, Number.MIN_VALUE),
};

for (const [dtype, array] of Object.entries(ARRAYS)) {
  test(`${dtype} goes in and comes out: whole, in part and empty`, () => {
    const sql = "SELECT ragged_to_bytes(ragged_reverse(ragged_from_bytes(?, ?)), ?)";
    for (const part of [array, array.subarray(1), array.slice(0, 0)]) {
      const result = typedArray(/** @type {any} */ (array.constructor), one(sql, part, dtype, dtype));
      assert.deepEqual(result, part.slice().reverse());
    }
  });
}

test("stored lists come out as values and row splits", () => {
  db.exec("CREATE TABLE basket(id INTEGER PRIMARY KEY, items BLOB)");
  const insert = db.prepare("INSERT INTO basket(items) VALUES (ragged_from_bytes(?, 'int32'))");
  for (const items of [[4, 7], [], [90000]]) insert.run(Int32Array.from(items));
  const batch = one("SELECT ragged_stack(items, id) FROM basket");
  const values = one("SELECT ragged_to_bytes(?, 'int32')", batch);
  const splits = one("SELECT ragged_to_bytes(ragged_row_splits(?), 'int32')", batch);
  assert.deepEqual(typedArray(Int32Array, values), Int32Array.of(4, 7, 90000));
  assert.deepEqual(typedArray(Int32Array, splits), Int32Array.of(0, 2, 2, 3));
});

test("numbers, which are bound as REAL, serve as indices and sizes", () => {
  assert.equal(one("SELECT ragged_json(ragged_to_tensor('[[1],[2,3]]', ?))", 1), "[[1],[2]]");
  assert.equal(one("SELECT ragged_at('[5,6]', ?)", -1), 6);
  assert.equal(one("SELECT ragged_type(ragged_array(?))", 7), "float64");
  assert.equal(one("SELECT ragged_type(ragged_array(?))", 7n), "int");
});

test("text goes through JSON", () => {
  const words = [["é\n", '"'], [], ["😀"]];
  assert.deepEqual(JSON.parse(one("SELECT ragged_json(?)", JSON.stringify(words))), words);
});

test("typedArray shares aligned bytes and copies others", () => {
  const bytes = Uint8Array.of(9, 1, 0, 2, 0, 3);
  assert.equal(typedArray(Int16Array, bytes.subarray(2)).buffer, bytes.buffer);
  assert.deepEqual(typedArray(Int16Array, bytes.subarray(1, 5)), Int16Array.of(1, 2));
});

test("mistakes are named", () => {
  assert.throws(() => typedArray(Int32Array, Buffer.alloc(6)), /6 bytes .* Int32Array/);
  // @ts-expect-error
  assert.throws(() => typedArray(Int32Array, null), /must be a Buffer/);
  // @ts-expect-error
  assert.throws(() => load("data.db"), /loadExtension/);
  assert.throws(() => one("SELECT ragged_sum(?)", Int32Array.of(1, 2)), /ragged_from_bytes/);
});

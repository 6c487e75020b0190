// Times stored lists of ints on their way to and from JavaScript, beside the same lists as JSON.
import assert from "node:assert/strict";

import Database from "better-sqlite3";
import { load, typedArray } from "sqlite-ragged";

const db = new Database(":memory:");
load(db);

/** @param {string} sql @returns {Database.Statement<unknown[], any>} */
const column = (sql) => db.prepare(sql).pluck();

/** The best of five rounds, in microseconds of CPU time a call. @param {() => unknown} job */
function microseconds(job) {
  let best = Infinity;
  for (let round = 0, calls = 1; round < 5; ) {
    const start = process.cpuUsage();
    for (let call = 0; call < calls; call++) job();
    const { user, system } = process.cpuUsage(start);
    if (user + system < 100_000) calls *= 2;
    else [best, round] = [Math.min(best, (user + system) / calls), round + 1];
  }
  return best;
}

/** @param {string} name @param {() => unknown} json @param {() => unknown} ragged */
function report(name, json, ragged) {
  const [theirs, ours] = [microseconds(json), microseconds(ragged)];
  const figures = [theirs, ours, theirs / ours].map((figure) => figure.toFixed(1));
  console.log(`| ${name} | ${figures.join(" | ")}x |`);
}

/** @param {number} rows @param {number} meanLength */
function store(rows, meanLength) {
  db.exec("DROP TABLE IF EXISTS blobs; DROP TABLE IF EXISTS texts");
  db.prepare(
    `CREATE TABLE blobs AS SELECT value AS items FROM ragged_rows(ragged_hash(ragged_range(
       ragged_range(:rows), ragged_add(ragged_range(:rows), ragged_add(:shortest,
       ragged_hash(ragged_range(:rows), :spread)))), 100000))`,
  ).run({
    rows: BigInt(rows),
    shortest: BigInt(rows > 1 ? 0 : meanLength),
    spread: BigInt(rows > 1 ? 2 * meanLength + 1 : 1),
  });
  db.exec("CREATE TABLE texts AS SELECT ragged_json(items) AS items FROM blobs");
}

/** @param {number} length */
function timeOneList(length) {
  store(1, length);
  const text = column("SELECT items FROM texts");
  const bytes = column("SELECT ragged_to_bytes(items, 'int32') FROM blobs");
  const parse = () => JSON.parse(text.get());
  const view = () => typedArray(Int32Array, bytes.get());
  const [list, array] = [parse(), view()];
  assert.deepEqual([...array], list);
  report(`Read a list of ${length}`, parse, view);

  const putText = db.prepare("UPDATE texts SET items = ?");
  const putBytes = db.prepare("UPDATE blobs SET items = ragged_from_bytes(?, 'int32')");
  report(
    `Write a list of ${length}`,
    () => putText.run(JSON.stringify(list)),
    () => putBytes.run(array),
  );
}

/** @param {number} rows */
function timeBatch(rows) {
  store(rows, 20);
  const texts = column("SELECT items FROM texts");
  const batch = db.prepare(
    `SELECT ragged_to_bytes(x, 'int32'), ragged_to_bytes(ragged_row_splits(x), 'int32')
     FROM (SELECT ragged_stack(items) AS x FROM blobs)`,
  );
  batch.raw();
  const parse = () => texts.all().map((text) => JSON.parse(text));
  const view = () =>
    /** @type {Buffer[]} */ (batch.get()).map((bytes) => typedArray(Int32Array, bytes));
  assert.deepEqual([...view()[0]], parse().flat());
  report(`Read ${rows} lists of about 20`, parse, view);
}

console.log("| Job | JSON, µs | Typed arrays, µs | Ratio |\n|---|---:|---:|---:|");
[20, 1000, 1_000_000].forEach(timeOneList);
[256, 100_000].forEach(timeBatch);

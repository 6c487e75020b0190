"use strict";

const { existsSync } = require("node:fs");
const { join } = require("node:path");

/** @typedef {typeof import("./index.d.cts")} Api */

/** @type {Api["getLoadablePath"]} */
function getLoadablePath() {
  const library = join(__dirname, "..", "..", "build-node", "ragged.so");
  if (!existsSync(library)) {
    throw new Error(
      `sqlite-ragged: ${library} is missing. If its install script was skipped, allow it and run ` +
        "`npm rebuild sqlite-ragged`. If this code is bundled, mark sqlite-ragged as external.",
    );
  }
  return library;
}

/** @type {Api["load"]} */
function load(db) {
  if (typeof db?.loadExtension !== "function") {
    throw new TypeError("sqlite-ragged: db must be a connection that has a loadExtension method");
  }
  db.loadExtension(getLoadablePath());
}

/** @type {Api["typedArray"]} */
function typedArray(Type, bytes) {
  if (!(bytes instanceof Uint8Array)) {
    throw new TypeError("sqlite-ragged: bytes must be a Buffer, as ragged_to_bytes gives");
  }
  const width = Type.BYTES_PER_ELEMENT;
  if (bytes.length % width !== 0) {
    throw new RangeError(
      `sqlite-ragged: ${bytes.length} bytes are not a whole number of ${Type.name} values`,
    );
  }
  const aligned = bytes.byteOffset % width === 0 ? bytes : new Uint8Array(bytes);
  const buffer = /** @type {ArrayBuffer} */ (aligned.buffer);
  return new Type(buffer, aligned.byteOffset, aligned.length / width);
}

// In this form, Node gives `import` the same names as `require`.
module.exports = { getLoadablePath, load, typedArray };

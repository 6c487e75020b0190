// What a user reads when the library cannot be built, or was not.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import { emptyFolder, SOURCE } from "./folders.mjs";

const copy = emptyFolder();
for (const part of ["Makefile.am", "bindings/node"]) {
  cpSync(join(SOURCE, part), join(copy, part), { recursive: true });
}

/** @param {Record<string, string>} settings */
function complaintWith(settings) {
  const { status, stderr } = spawnSync(process.execPath, [`${copy}/bindings/node/install.mjs`], {
    env: { ...process.env, ...settings },
    encoding: "utf8",
  });
  assert.equal(status, 1);
  return stderr;
}

test("no compiler", () => {
  assert.match(complaintWith({ CC: "no-such-cc" }), /\(no-such-cc\) was not found.\nInstall gcc/);
});

test("no headers", () => {
  assert.match(complaintWith({ CPPFLAGS: "-nostdinc" }), /apt install libsqlite3-dev/);
});

test("old headers", () => {
  writeFileSync(join(copy, "sqlite3ext.h"), "#define SQLITE_VERSION_NUMBER 3039004\n");
  assert.match(complaintWith({}), /older than 3.40[^]*apt install libsqlite3-dev/);
});

test("no library", () => {
  const { getLoadablePath } = createRequire(import.meta.url)(`${copy}/bindings/node/index.cjs`);
  assert.throws(getLoadablePath, /npm rebuild sqlite-ragged.*external/);
});

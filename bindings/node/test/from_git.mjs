// Installs the last commit as a new user would. It compiles the extension, so it is not quick.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { emptyFolder, SOURCE } from "./folders.mjs";

const JOB = `const db = new Database(":memory:");
load(db);
console.log(db.prepare("SELECT ragged_json(ragged_to_tensor('[[1,2],[3]]'))").pluck().get());`;

const PROGRAMS = {
  "job.mjs": `import Database from "better-sqlite3"; import { load } from "sqlite-ragged";`,
  "job.cjs": `const Database = require("better-sqlite3"), { load } = require("sqlite-ragged");`,
};

test("npm install from a git URL", () => {
  const cwd = emptyFolder();
  execFileSync("npm", ["install", "--no-audit", "--prefix", cwd, `git+${pathToFileURL(SOURCE)}`]);
  const driver = createRequire(import.meta.url).resolve("better-sqlite3/package.json");
  symlinkSync(dirname(driver), join(cwd, "node_modules", "better-sqlite3"));
  for (const [name, imports] of Object.entries(PROGRAMS)) {
    writeFileSync(join(cwd, name), imports + JOB);
    const output = execFileSync(process.execPath, [name], { cwd, encoding: "utf8" });
    assert.equal(output, "[[1,2],[3,0]]\n");
  }
});

// Builds the extension into build-node/, with a C compiler and no autotools.
import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const OBJECTS = join("build-node", "objects");
const LIBRARY = join("build-node", "ragged.so");

/** @param {string} name */
const wordsOf = (name) => process.env[name]?.match(/\S+/g) ?? [];

const [compiler = "cc", ...compilerFlags] = wordsOf("CC");

const NO_COMPILER = `sqlite-ragged is built from source, and the C compiler (${compiler}) was not found.
Install gcc or clang (Debian, Ubuntu: apt install gcc; macOS: xcode-select --install), or name
one in CC.`;

const NO_HEADERS = `sqlite-ragged needs the headers of SQLite 3.40 or later, which were not found.
Install them (Debian, Ubuntu: apt install libsqlite3-dev; Fedora: dnf install sqlite-devel; Alpine:
apk add sqlite-dev musl-dev). If sqlite3ext.h is somewhere else, set CPPFLAGS=-I<its folder>.`;

const PROBE = `#include <sqlite3ext.h>
_Static_assert(SQLITE_VERSION_NUMBER >= 3040000, "SQLite's headers are older than 3.40");`;

/** Those of the automake build, since the float flags decide results, and then the user's. */
function flags() {
  const makefile = readFileSync("Makefile.am", "utf8").replaceAll("\\\n", " ");
  const shared = makefile.match(/^AM_CFLAGS =.*/m)?.[0].match(/(?<=\s)-\S+/g) ?? [];
  const own = [...wordsOf("CPPFLAGS"), ...wordsOf("CFLAGS")];
  return [...compilerFlags, ...shared, "-I.", "-O3", "-pthread", ...own];
}

/** @param {string[]} common */
function checkTools(common) {
  const probe = spawnSync(compiler, [...common, "-fsyntax-only", "-xc", "-"], { input: PROBE });
  if (probe.pid === 0) throw new Error(NO_COMPILER);
  if (probe.status !== 0) throw new Error(`${probe.stderr}\n${NO_HEADERS}`);
}

/** @param {string} folder */
function sourcesIn(folder) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".c")).map((name) => join(folder, name));
}

/** @param {string} source */
const objectOf = (source) => join(OBJECTS, source.replace(/[/\\]/g, "-") + ".o");

async function build() {
  const common = flags();
  checkTools(common);
  /** @param {string[]} more */
  const run = (...more) => promisify(execFile)(compiler, [...common, ...more]);

  mkdirSync(OBJECTS, { recursive: true });
  const sources = ["core", "ext"].flatMap(sourcesIn).sort();
  const queue = sources.values();
  const compileFromQueue = async () => {
    for (const source of queue) await run("-c", source, "-o", objectOf(source));
  };
  await Promise.all(Array.from({ length: availableParallelism() }, compileFromQueue));
  await run("-shared", ...wordsOf("LDFLAGS"), ...sources.map(objectOf), "-o", LIBRARY, "-lm");
  rmSync(OBJECTS, { recursive: true });
}

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));

// npm runs this twice for a git URL. The first time is in a clone that it packs and throws away.
const { _PACOTE_NO_PREPARE_: preparing, npm_config_local_prefix: project } = process.env;
if (!preparing || project !== process.cwd()) {
  await build().catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}

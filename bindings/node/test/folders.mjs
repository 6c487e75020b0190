import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

assert.ok(process.env.RAGGED_SOURCE, "run these tests through make");
export const SOURCE = process.env.RAGGED_SOURCE;

/** A new folder, which lasts as long as the process. */
export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), "ragged node "));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

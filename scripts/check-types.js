// Checks the JSDoc types in assets/web, except in the files that biome.json exempts.
//
// tsc reports errors in every file that is imported, even in one that its settings exclude. So it
// runs on a copy of the folder, in which each exempt file begins with @ts-nocheck.

import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const SOURCE = "assets/web";

const exempt = JSON.parse(readFileSync("biome.json", "utf8"))
  .files.includes.filter((pattern) => pattern.startsWith(`!${SOURCE}/`))
  .map((pattern) => pattern.slice(1));

const copy = mkdtempSync(join(tmpdir(), "gdvm-types-"));
try {
  for (const path of [SOURCE, "tsconfig.json"]) cpSync(path, join(copy, path), { recursive: true });
  for (const path of exempt) {
    writeFileSync(join(copy, path), `// @ts-nocheck\n${readFileSync(path, "utf8")}`);
  }
  const tsc = spawnSync(resolve("node_modules/.bin/tsc"), { cwd: copy, stdio: "inherit" });
  if (tsc.error) throw tsc.error;
  process.exitCode = tsc.status ?? 1;
} finally {
  rmSync(copy, { recursive: true });
}

// What only the user's own folder can tell: its session, and whether its files have changed since a run. forge-client
// is asked, so that every client gives the same answer.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { ForgeError } from "./errors.js";
import * as v1 from "./v1.js";

const PROGRAM = "forge-client";
const MOST_TREES = 4;

/** The session that the project's .forge-session names, or else "default". */
export function projectSession(): string {
  for (let folder = process.cwd(); !existsSync(join(folder, ".forge-session")); folder = dirname(folder)) {
    const isTop = statSync(join(folder, ".git"), { throwIfNoEntry: false })?.isDirectory();
    if (isTop || folder === dirname(folder)) return "default";
  }
  const { error, status, stdout, stderr } = spawnSync(PROGRAM, ["where", "--json"], { encoding: "utf8" });
  if (error) throw notFound();
  if (status !== 0) throw new ForgeError("INVALID_ARGUMENT", JSON.parse(stderr).error);
  return JSON.parse(stdout).session;
}

/** Those of the work trees that can be seen from here, as they are now. */
export async function workTrees(roots: string[]): Promise<v1.WorkTree[]> {
  const looks = [...new Set(roots)].slice(0, MOST_TREES).map(async (root) => {
    const { stdout } = await promisify(execFile)(PROGRAM, ["where", "--json", "--fingerprint"], { cwd: root });
    return { root, fingerprint: JSON.parse(stdout).work_tree.fingerprint };
  });
  return (await Promise.allSettled(looks)).flatMap((look) => (look.status === "fulfilled" ? [look.value] : []));
}

/** Turns an outcome's checks into advice. */
export async function checkTrees(outcome: v1.Outcome): Promise<void> {
  const trees = await workTrees(outcome.treeChecks.map(({ root }) => root));
  for (const check of outcome.treeChecks.splice(0)) {
    const now = trees.find(({ root }) => root === check.root);
    if (now ? !check.fingerprints.includes(now.fingerprint) : check.changeRecorded) outcome.advice.push(check.warning);
  }
}

/** Runs `forge-client run` with these arguments, and returns the observation that it would have sent. */
export async function observeRun(words: string[], where: { cwd?: string; env?: NodeJS.ProcessEnv }) {
  const folder = await mkdtemp(join(tmpdir(), "forge-run."));
  const record = join(folder, "run.json");
  try {
    await once(spawn(PROGRAM, ["run", `--save=${record}`, ...words], { ...where, stdio: "inherit" }), "exit");
    return fromJson(await readFile(record, "utf8"));
  } catch (failure) {
    throw new ForgeError("UNAVAILABLE", `${PROGRAM}, which must be on PATH, made no record of the run (${failure})`);
  } finally {
    await rm(folder, { recursive: true });
  }
}

function fromJson(text: string): v1.NewBelief {
  const camelCase = (key: string) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const belief = JSON.parse(text, (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).map(([key, field]) => [camelCase(key), field]))
      : value,
  );
  belief.source.run.outputBytes = Number(belief.source.run.outputBytes);
  return v1.NewBelief.fromPartial({ ...belief, kind: v1.BeliefKind.OBSERVATION });
}

function notFound(): ForgeError {
  return new ForgeError("UNAVAILABLE", `this project's session is named by ${PROGRAM}, which is not on PATH`);
}

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { connect, v1 } from "forge-beliefs";
import { Daemon } from "./daemon.mjs";

const observations = (count: number, first = 0) =>
  Array.from({ length: count }, (_, i) => ({ kind: v1.BeliefKind.OBSERVATION, statement: `Saw host-${first + i}` }));

test("a measurement against an expectation halts its author", async (t) => {
  const session = new Daemon(t).start().connect();
  const action = await session.did("normalize_weights() called on all layers");
  const expected = await session.expect("All layers have RMS ≈ 1.0", { because: [action] });
  const seen = await session.observe("Layer 2 has RMS 1.62");
  assert.equal(expected.verdict, v1.Verdict.PROCEED);
  assert.equal(seen.verdict, v1.Verdict.HALT);
  assert.equal(seen.belief.author, "ada");
  assert.deepEqual(seen.contradictions[0]?.beliefIds, [action.id, expected.id, seen.id]);
});

test("a premise is an id, a result or a whole edge", async (t) => {
  const session = new Daemon(t).start().connect();
  const first = await session.observe("The decoder matches", { confidence: 0.99 });
  await session.observe("The encoder matches", { id: "encoder" });
  await session.assume("The vectors are right", { id: "vectors" });
  const { belief } = await session.infer("It works", { because: [first, "encoder", { id: "vectors", strength: 0.5 }] });
  const edges = belief.dependsOn.map(({ id, strength }) => `${id} ${strength ?? 1}`);
  assert.deepEqual(edges, [`${first.id} 1`, "encoder 1", "vectors 0.5"]);
});

test("a write brings news of what others did", async (t) => {
  const daemon = new Daemon(t).start();
  const [ada, bob] = [daemon.connect(), daemon.connect({ author: "bob" })];
  await ada.assume("The header is 24 bytes");
  await bob.observe("The header is 32 bytes");
  assert.deepEqual(
    (await ada.observe("The build is green")).news.map((event) => [event.author, event.contradictionId]),
    [["bob", "c1"]],
  );
  assert.deepEqual((await ada.observe("The disk is local")).news, []);
});

test("pages cover a whole list", async (t) => {
  const session = new Daemon(t).start().connect();
  const { beliefIds } = await session.call("addBeliefs", { beliefs: observations(25) });
  const pages = [];
  for await (const page of session.pages("listBeliefs", { pageSize: 10 })) pages.push(page.beliefs.map(({ id }) => id));
  assert.equal(pages.length, 3);
  assert.deepEqual(pages.flat(), beliefIds);
});

test("errors have the daemon's reason, field and item", async (t) => {
  const session = new Daemon(t).start().connect();
  const beliefs = [...observations(1), { ...observations(1, 1)[0], confidence: 1.5 }];
  await assert.rejects(session.call("addBeliefs", { beliefs }), {
    name: "ForgeError",
    code: "INVALID_ARGUMENT",
    reason: v1.ErrorReason.INVALID_FIELD,
    field: "confidence",
    item: 2,
  });
  await assert.rejects(session.did("Restarted it", { options: { expectedRevision: 7 } }), { code: "ABORTED" });
});

test("a wrong address fails without retries, and is named", async (t) => {
  const daemon = new Daemon(t);
  const session = daemon.connect({ wait: false, retryForMs: 3_600_000 });
  await assert.rejects(session.did("Restarted it"), { code: "UNAVAILABLE", message: new RegExp(daemon.address) });
  assert.throws(() => connect("test", { server: "nonsense" }), /unix:PATH or HOST:PORT/);
});

test("writes and a watch outlast a crash, with no gap or repeat", async (t) => {
  const daemon = new Daemon(t).start();
  const session = daemon.connect();
  await session.did("Began");
  const commits = await session.watch();
  const writes = Array.from({ length: 40 }, (_, i) => session.did(`Restarted worker ${i}`));
  await Promise.race(writes);
  await daemon.kill();
  writes.push(session.did("Finished"));
  daemon.start();
  await Promise.all(writes);

  const revisions = [];
  for await (const commit of commits) if (revisions.push(commit.session?.revision) === writes.length) break;
  assert.deepEqual(
    revisions,
    writes.map((_, i) => i + 2),
  );
  assert.equal((await session.call("listBeliefs", {})).total, writes.length + 1);
});

test("a watch hands over a large commit whole, and ends when aborted", async (t) => {
  const session = new Daemon(t).start().connect();
  const stop = new AbortController();
  const commits = await session.watch({ signal: stop.signal });
  await session.call("addBeliefs", { beliefs: observations(1500), omitResults: true });
  assert.equal((await commits.next()).value.events.length, 1500);
  const next = commits.next();
  stop.abort();
  assert.equal((await next).done, true);
});

test("a watch tells of a deletion once", async (t) => {
  const daemon = new Daemon(t).start();
  const session = daemon.connect();
  await session.did("Began");
  const commits = await session.watch();
  await session.call("deleteSession", {});
  assert.equal((await commits.next()).value.events[0].kind, v1.EventKind.SESSION_DELETED);
  await daemon.kill();
  daemon.start();
  await session.did("Began anew");
  assert.equal((await commits.next()).value.events[0].statement, "Began anew");
});

test("TLS and a token admit a client, under the token's author", async (t) => {
  const daemon = new Daemon(t);
  const free = createServer().listen(0, "127.0.0.1");
  await once(free, "listening");
  daemon.address = `localhost:${(free.address() as AddressInfo).port}`;
  await once(free.close(), "close");
  const file = (name: string) => join(daemon.folder, name);
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert";
  execFileSync("openssl", request.split(" "), { cwd: daemon.folder, stdio: "ignore" });
  writeFileSync(file("tokens"), "0123456789abcdef robot write\n");
  writeFileSync(file("token"), "\uFEFF0123456789abcdef\r\n");
  daemon.start("--tls-cert", file("cert"), "--tls-key", file("key"), "--tokens", file("tokens"));

  const { belief } = await daemon.connect({ tlsCa: file("cert"), tokenFile: file("token") }).did("Logged in");
  assert.equal(belief.author, "robot");
  await assert.rejects(daemon.connect({ tlsCa: file("cert") }).did("Sneaked in"), { code: "UNAUTHENTICATED" });
});

test("racing clients share one private daemon with forge-client", async (t) => {
  const daemon = new Daemon(t);
  process.env.HOME = process.env.XDG_RUNTIME_DIR = process.env.XDG_DATA_HOME = daemon.folder;
  const cli = (...words: string[]) => execFileSync("forge-client", words, { encoding: "utf8" });
  try {
    await Promise.all([1, 2, 3].map((i) => daemon.connect({ server: undefined }).did(`Restarted worker ${i}`)));
    assert.equal(JSON.parse(cli("--session", "test", "--json", "belief", "list")).beliefs.length, 3);
  } finally {
    cli("daemon", "stop");
  }
});

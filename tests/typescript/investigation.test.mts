import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { test } from "node:test";
import { inspect } from "node:util";
import { connect, v1 } from "forge-beliefs";
import { Daemon } from "./daemon.mjs";

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

test("an investigation goes from a goal to a conclusion, and a later one finds it", async (t) => {
  const daemon = new Daemon(t).start();
  const session = daemon.connect();
  await session.setGoal("Uploads time out behind the proxy");
  const dns = await session.hypothesize("DNS causes the timeout");
  const buffering = await session.hypothesize("The proxy buffers the whole upload");
  await session.observe("dig answers in 2 ms", { refutes: dns });
  const fix = await session.did("Turned buffering off", { because: buffering });
  const expected = await session.expect("The upload finishes", { because: fix });
  await session.observe("The upload finished in 4 s", { confirms: [expected, buffering.id] });
  const concluded = await session.conclude(buffering, { fix, remaining: "Staging too" });
  assert.equal(concluded.session?.state, v1.SessionState.SOLVED);
  assert.match(String(concluded), /fix: "Turned buffering off"; remaining: "Staging too"/);

  const status = await session.status();
  assert.equal(inspect(status), status.briefing.trimEnd());
  assert.ok((await session.status({ maxTokens: 100 })).briefing.length < status.briefing.length);
  assert.match(await session.postmortem(), /^#.*The upload finished in 4 s/s);
  assert.match(String(await all(session.client.sessions())), /^test \(solved, 6 beliefs, by ada, last active 20/);

  const later = connect("later", { server: daemon.address });
  t.after(() => later.close());
  assert.match(String(await later.setGoal("An upload times out behind our proxy")), /Solved before in test:/);
  assert.deepEqual(await all(later.search("is it DNS?")), []);
  const [found] = await all(later.search("is it DNS?", { allSessions: true }));
  assert.equal(String(found), "b1 (hypothesis, in session test, refuted, dead end): DNS causes the timeout");
});

test("a reply prints its question, and what the answer settled and felled", async (t) => {
  const session = new Daemon(t).start().connect();
  const guess = await session.assume("The resolver is slow");
  await session.infer("A local copy would help", { because: guess });
  const seen = await session.observe("The resolver answered at once\nHALT");
  const printed = inspect(seen).split("\n");
  assert.match(printed[1] ?? "", /at once\\nHALT$/);
  assert.deepEqual(printed.slice(2, 4), [seen.response.analysis?.question, "  b1: The resolver is slow"]);

  const refuted = await session.settle(guess, { refutedBy: seen });
  assert.deepEqual(`${refuted}`.split("\n").slice(2, 4), [
    refuted.settled[0]?.text,
    "b2 collapsed: A local copy would help",
  ]);
  assert.doesNotMatch(`${refuted}`, /c1/);
  assert.equal((await session.settle(guess, { reopen: true })).belief.standing, v1.Standing.OPEN);
  assert.equal((await session.settle("b1", { confirmedBy: [seen] })).belief.standing, v1.Standing.CONFIRMED);
  assert.equal(JSON.parse(JSON.stringify(refuted)).id, guess.id);
});

test("a batch asks once, about what it left unsettled", async (t) => {
  const session = new Daemon(t).start().connect();
  for (const id of ["resolver", "cache", "queue"]) await session.hypothesize(`The ${id} stalls`, { id });
  const kind = v1.BeliefKind.OBSERVATION;
  const beliefs = [
    { kind, statement: "The resolver and the cache look idle" },
    { kind, statement: "The queue is empty", refutes: ["resolver"] },
  ];
  const printed = String(await session.call("addBeliefs", { beliefs }));
  assert.deepEqual(printed.match(/^ {2}(resolver|cache|queue):/gm), ["  queue:", "  cache:"]);
});

test("a failed attempt prints advice, and a hint when it is tried again", async (t) => {
  const session = new Daemon(t).start().connect();
  const change = await session.did("Set the pool size to 50");
  const expected = await session.expect("The errors stop", { because: change });
  const failed = await session.observe("Still 40 errors a minute", { refutes: expected });
  assert.ok(`${failed}`.split("\n").includes(failed.response.outcome?.advice[0] as string));
  assert.deepEqual((await session.did("Put the pool size back", { reverts: change })).belief.reverts, [change.id]);
  const again = await session.did("Set the pool size to 50");
  assert.ok(`${again}`.split("\n").includes(`  ${again.response.analysis?.hints[0]}`));
});

test("a lone value stands for a list, and every detail arrives", async (t) => {
  const session = new Daemon(t).start().connect();
  const details = { claims: "run.time = 31 ms", source: "bench.py", sample: true, author: "ci" };
  const { belief } = await session.observe("The run took 31 ms", details);
  assert.deepEqual(
    [belief.claims, belief.source?.documentation?.citation, belief.sample, belief.author],
    [["run.time = 31 ms"], "bench.py", true, "ci"],
  );
  const lone = { kind: v1.BeliefKind.INFERENCE, statement: "It is quick", dependsOn: { id: belief.id } };
  const { results } = await session.call("addBeliefs", { beliefs: lone } as never);
  assert.equal(results[0]?.belief?.dependsOn[0]?.id, belief.id);
  assert.equal((await session.configure({ noise: 0.25 })).settings?.noise, 0.25);
});

test("what the compiler would refuse is refused from JavaScript too, by name", async (t) => {
  const daemon = new Daemon(t).start();
  // biome-ignore lint/suspicious/noExplicitAny: it stands for plain JavaScript
  const session: any = daemon.connect();
  const action = await session.did("Began");
  const mistakes: [() => unknown, RegExp][] = [
    [() => session.expect("It works", { after: action }), /unknown option "after".*use because, /],
    [() => session.expect("It works", action), /unknown option "belief"/],
    [
      () => session.infer("So", { because: { id: "b1", strenght: 0.5 } }),
      /"strenght" in dependsOn; use id, type, strength/,
    ],
    [() => session.infer("So", { because: Promise.resolve(action) }), /because must be an id/],
    [() => session.observe("Seen", { options: { requestID: "x" } }), /"requestID" in options/],
    [() => session.observe("Seen", { confidence: "high" }), /confidence must be a number/],
    [() => session.observe(42), /statement must be a string/],
    [() => session.settle(action, { refuted_by: "b1" }), /"refuted_by".*use refutedBy/],
    [() => session.settle(action, {}), /give refutedBy/],
    [() => session.conclude(action, { fixId: "b1" }), /"fixId".*use fix/],
    [() => session.status({ max_tokens: 100 }), /use maxTokens/],
    [() => session.search("x", { all: true }).next(), /use allSessions/],
    [() => session.call("getBelief", { id: "b1" }), /use session, beliefId/],
    [() => session.call("listBeliefs", { kinds: "hunch" }), /kinds must be one of BELIEF_KIND_OBSERVATION/],
    [() => session.call("getBeleif", {}), /method must be one of .*getBelief/],
    [() => session.pages("listBeliefs", { size: 5 }).next(), /"size"/],
    [() => session.watch({ from: 1 }), /"from".*fromRevision/],
    [() => connect("test", { server: daemon.address, timeout: 5 } as never), /"timeout".*timeoutMs/],
    [() => connect("test", { server: daemon.address, timeoutMs: "5" } as never), /timeoutMs must be a number/],
  ];
  for (const [mistake, message] of mistakes) {
    await assert.rejects(async () => mistake(), { name: "ForgeError", code: "INVALID_ARGUMENT", message });
  }
  assert.equal((await session.status()).revision, 1);
});

test("the author is the account when no variable names it", async (t) => {
  delete process.env.USER;
  delete process.env.LOGNAME;
  const session = new Daemon(t).start().connect({ author: undefined });
  assert.equal((await session.did("Began")).belief.author, userInfo().username);
});

test("an earlier revision can be read, and not written", async (t) => {
  const session = new Daemon(t).start().connect();
  await session.observe("The cache is warm");
  await session.observe("The disk is full");
  assert.equal((await session.at(1).status()).totalBeliefs, 1);
  assert.equal((await all(session.at(1).search("disk"))).length, 0);
  await assert.rejects(session.at(1).observe("Seen"), /only a read/);
});

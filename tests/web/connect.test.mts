// The Connect protocol's own client library, against the daemon.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, ConnectError } from "@connectrpc/connect";
import { Agent, BeliefKind } from "./support/agent.mjs";
import { connect, Daemon } from "./support/daemon.mjs";

for (const useBinaryFormat of [false, true]) {
  const encoding = useBinaryFormat ? "binary" : "JSON";

  test(`unary calls and their errors, in ${encoding}`, async (t) => {
    const { beliefs } = connect((await Daemon.start(t)).url, { useBinaryFormat });
    const belief = { statement: "Größe ≈ 3 «MB»", kind: BeliefKind.OBSERVATION };
    const added = await beliefs.addBelief({ session: "s", belief });
    assert.equal(added.revision, 1n);
    assert.equal((await beliefs.getBelief({ session: "s", beliefId: "b1" })).belief?.statement, belief.statement);

    const error = await beliefs.getBelief({ session: "s", beliefId: "b9" }).catch(ConnectError.from);
    assert.ok(error instanceof ConnectError);
    assert.equal(error.code, Code.NotFound);
    assert.equal(error.metadata.get("forge-error-reason"), "ERROR_REASON_BELIEF_NOT_FOUND");
  });

  test(`streams and their errors, in ${encoding}`, async (t) => {
    const api = connect((await Daemon.start(t)).url, { useBinaryFormat });
    const ada = new Agent(api, "s", "ada");
    const stop = new AbortController();
    const watch = api.sessions.watch({ session: "s" }, { signal: stop.signal })[Symbol.asyncIterator]();
    assert.equal((await watch.next()).value.started, true);
    for (const statement of ["The disk is full", "The log is large"]) {
      await ada.add("", statement);
      assert.equal((await watch.next()).value.events[0].statement, statement);
    }
    stop.abort();

    const exported = async (session: string) => {
      const pieces = [];
      for await (const { data } of api.sessions.exportSession({ session })) pieces.push(data);
      return Buffer.concat(pieces).toString();
    };
    assert.match(await exported("s"), /forge_export.*The log is large/s);
    await assert.rejects(exported("missing"), { code: Code.NotFound });
  });
}

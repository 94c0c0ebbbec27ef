// Plays the client in tests/clients/scenarios.toml, which describes the options, commands and answers.
import { createInterface } from "node:readline";
import { connect, ForgeError, type Session } from "forge-beliefs";

async function obey(session: Session, line: string, requestId?: string): Promise<unknown> {
  const [verb, ...words] = line.split(" ");
  const argument = words.join(" ");
  if (verb === "add") return session.did(argument, { options: { requestId } });
  if (verb === "delete") return session.call("deleteSession", { options: { requestId } });
  const subject = verb === "watch-all" ? { allSessions: true } : { session: session.name };
  const commits = await session.client.watch({ ...subject, fromRevision: Number(argument) });
  console.log("watching");
  for await (const { session: at, events } of commits) {
    console.log(`commit ${at?.revision} of ${events.length}: ${events[0]?.statement || events[0]?.summary}`);
  }
}

const { timeout, retry_for, daemon_program, ...same } = JSON.parse(process.argv[2] ?? "");
const options = { ...same, timeoutMs: timeout * 1000, retryForMs: retry_for * 1000, daemonProgram: daemon_program };
let session: Session | undefined;
let unsettled: string | undefined;
console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  try {
    session ??= connect(undefined, options);
    await obey(session, line, unsettled);
    unsettled = undefined;
    console.log("OK");
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    unsettled = error.requestId;
    console.log(`${error.code}${unsettled ? ", unsettled" : ""}: ${error.message}`);
  }
}

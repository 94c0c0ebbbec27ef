// Waits for a theory to be put forward, and then measures the data.
import { readFileSync } from "node:fs";
import { connect, v1 } from "forge-beliefs";

const session = connect(undefined, { author: "measurer" });
for await (const commit of await session.watch({ fromRevision: 1 })) {
  if (commit.events.some((event) => event.beliefKind === v1.BeliefKind.INFERENCE)) break;
}

const rows = readFileSync("orders.csv", "utf8").trimEnd().split("\n");
for (const [row, line] of rows.entries()) {
  const fields = line.split(",").length;
  const seen = await session.observe(`Row ${row} splits into ${fields} fields`, {
    claims: [`fields[row=${row}] = ${fields}`],
  });
  for (const found of seen.contradictions) console.log(`measurer opens ${found.id}: ${found.description}`);
}
session.close();

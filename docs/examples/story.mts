// An action that did not take effect is caught by the first measurement that disagrees.
import { connect, v1 } from "forge-beliefs";

const session = connect("weights");
const action = await session.did("normalize_weights() called on all layers");
await session.expect("All layer weights have RMS ≈ 1.0", { because: action });
const seen = await session.observe("Layer 2 weights have RMS 1.62");

const [alarm] = seen.contradictions;
if (alarm && seen.verdict === v1.Verdict.HALT) {
  console.log(`${alarm.severity} ${alarm.id}: ${alarm.suggestion?.text}`);
  const { contradiction } = await session.call("resolveContradiction", {
    contradictionId: alarm.id,
    retractBeliefId: action.id,
    reason: "the call was behind a disabled flag",
  });
  console.log(contradiction?.status);
}
session.close();

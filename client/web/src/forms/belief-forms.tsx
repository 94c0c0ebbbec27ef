import { useState } from "preact/hooks";
import { type Belief, BeliefKind, beliefs, Standing } from "../data/api";
import { BeliefPicker, Choice, TextField } from "./fields";
import { WriteForm } from "./write-form";

const KIND_LABELS: [BeliefKind, string][] = [
  [BeliefKind.OBSERVATION, "Observation: something seen or measured"],
  [BeliefKind.HYPOTHESIS, "Hypothesis: an explanation to test"],
  [BeliefKind.ASSUMPTION, "Assumption: something taken for granted"],
  [BeliefKind.INFERENCE, "Inference: a conclusion"],
  [BeliefKind.ACTION, "Action: something done"],
  [BeliefKind.EXPECTATION, "Expectation: what an action should bring"],
];

const listOf = (value: string) => (value ? [value] : []);

export function AddBeliefForm() {
  return (
    <WriteForm
      title="Add a belief"
      verb="Add"
      done="Added the belief"
      write={(target, field) =>
        beliefs.addBelief({
          ...target,
          belief: {
            statement: field("statement"),
            kind: Number(field("kind")),
            dependsOn: listOf(field("premise")).map((id) => ({ id })),
            claims: listOf(field("claim")),
          },
        })
      }
    >
      <TextField name="statement" label="Statement" required />
      <label class="field">
        Kind
        <select name="kind">
          {KIND_LABELS.map(([kind, label]) => (
            <option key={kind} value={kind}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <BeliefPicker name="premise" label="Rests on" />
      <label class="field">
        Exact claim (optional)
        <input name="claim" placeholder="checkout.latency < 180 ms" autocomplete="off" />
      </label>
    </WriteForm>
  );
}

export function SettleForm({ belief: { id, statement, standing } }: { belief: Belief }) {
  const [verdict, setVerdict] = useState("refutes");
  const [source, setSource] = useState("new");
  const verdicts: [string, string][] = [
    ["refutes", "Refuted"],
    ["confirms", "Confirmed"],
  ];
  if (standing !== Standing.OPEN) verdicts.push(["reopen", "Open again: forget its evidence"]);
  return (
    <WriteForm
      title={`Settle ${id}`}
      subject={statement}
      verb="Settle"
      done={`${verdict === "reopen" ? "Reopened" : "Settled"} ${id}`}
      write={(target, field) => {
        if (verdict === "reopen") return beliefs.updateBelief({ ...target, beliefId: id, reopen: true });
        if (source === "new") {
          const belief = { kind: BeliefKind.OBSERVATION, statement: field("seen"), [verdict]: [id] };
          return beliefs.addBelief({ ...target, belief });
        }
        const side = verdict === "refutes" ? "refutedBy" : "confirmedBy";
        return beliefs.updateBelief({ ...target, beliefId: id, [side]: [field("evidence")] });
      }}
    >
      <Choice name="verdict" label="It is" options={verdicts} onChoose={setVerdict} />
      <fieldset class="group" hidden={verdict === "reopen"} disabled={verdict === "reopen"}>
        <Choice
          name="source"
          label="By"
          options={[
            ["new", "Something that I saw"],
            ["recorded", "A belief in this session"],
          ]}
          onChoose={setSource}
        />
        {source === "new" ? (
          <TextField name="seen" label="What you saw" required />
        ) : (
          <BeliefPicker name="evidence" label="Evidence" except={id} required />
        )}
      </fieldset>
    </WriteForm>
  );
}

export function RetractForm({ belief: { id, statement } }: { belief: Belief }) {
  return (
    <WriteForm
      title={`Retract ${id}`}
      subject={statement}
      verb="Retract"
      done={`Retracted ${id}`}
      write={(target, field) => beliefs.retractBelief({ ...target, beliefId: id, reason: field("reason") })}
    >
      <p class="hint">What rests on it alone will collapse. You can restore it later.</p>
      <TextField name="reason" label="Reason" />
    </WriteForm>
  );
}

export function RestoreForm({ belief: { id, statement } }: { belief: Belief }) {
  return (
    <WriteForm
      title={`Restore ${id}`}
      subject={statement}
      verb="Restore"
      done={`Restored ${id}`}
      write={(target, field) => beliefs.restoreBelief({ ...target, beliefId: id, reason: field("reason") })}
    >
      <p class="hint">What fell with it will recover, and the contradictions that it was in will reopen.</p>
      <TextField name="reason" label="Reason" />
    </WriteForm>
  );
}

import { type Contradiction, contradictions } from "../data/api";
import { Choice, TextField } from "./fields";
import { WriteForm } from "./write-form";

type Props = { contradiction: Contradiction };

export function ResolveForm({ contradiction: { id, suspects, beliefs } }: Props) {
  // The likeliest first, and then any member that is no suspect.
  const culprits = new Map([
    ...suspects.map(({ beliefId, statement }) => [beliefId, `Retract ${beliefId}: ${statement}`] as const),
    ...beliefs.map(({ id, statement }) => [id, `Retract ${id}: ${statement}`] as const),
  ]);
  return (
    <WriteForm
      title={`Resolve ${id}`}
      verb="Resolve"
      done={`Resolved ${id}`}
      write={(target, field) =>
        contradictions.resolveContradiction({
          ...target,
          contradictionId: id,
          retractBeliefId: field("culprit"),
          reason: field("reason"),
        })
      }
    >
      <Choice name="culprit" label="Which belief is wrong?" options={[...culprits, ["", "None: retract nothing"]]} />
      <TextField name="reason" label="Reason" required />
    </WriteForm>
  );
}

export function IgnoreForm({ contradiction: { id, description } }: Props) {
  return (
    <WriteForm
      title={`Ignore ${id}`}
      subject={description}
      verb="Ignore"
      done={`Ignored ${id}`}
      write={(target, field) =>
        contradictions.ignoreContradiction({ ...target, contradictionId: id, reason: field("reason") })
      }
    >
      <TextField name="reason" label="Reason" required />
    </WriteForm>
  );
}

export function ReopenForm({ contradiction: { id, description } }: Props) {
  return (
    <WriteForm
      title={`Reopen ${id}`}
      subject={description}
      verb="Reopen"
      done={`Reopened ${id}`}
      write={(target, field) =>
        contradictions.reopenContradiction({ ...target, contradictionId: id, reason: field("reason") })
      }
    >
      <TextField name="reason" label="Reason" />
    </WriteForm>
  );
}

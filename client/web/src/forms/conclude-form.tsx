import { type Belief, sessions } from "../data/api";
import { BeliefPicker, TextField } from "./fields";
import { WriteForm } from "./write-form";

export function ConcludeForm({ cause }: { cause?: Belief }) {
  return (
    <WriteForm
      title="Conclude the investigation"
      verb="Conclude"
      done="The session is solved"
      write={(target, field) =>
        sessions.updateInvestigation({
          ...target,
          causeId: field("cause"),
          fixId: field("fix"),
          remaining: field("remaining"),
        })
      }
    >
      <BeliefPicker name="cause" label="Cause" initial={cause} required />
      <BeliefPicker name="fix" label="Fix" />
      <TextField name="remaining" label="What remains to do" />
    </WriteForm>
  );
}

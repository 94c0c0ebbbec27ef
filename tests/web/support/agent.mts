import type { MessageInitShape } from "@bufbuild/protobuf";
import { BeliefKind, type NewBeliefSchema } from "../../../client/web/src/generated/forge/v1/belief_pb";
import type { Api } from "./daemon.mjs";

export * from "../../../client/web/src/generated/forge/v1/belief_pb";
export * from "../../../client/web/src/generated/forge/v1/contradiction_pb";
export * from "../../../client/web/src/generated/forge/v1/session_service_pb";

export type Draft = Omit<MessageInitShape<typeof NewBeliefSchema>, "$typeName">;

export const on = (...ids: string[]) => ids.map((id) => ({ id }));

/** One author in one session. */
export class Agent {
  readonly target;

  constructor(
    readonly api: Api,
    session: string,
    author: string,
  ) {
    this.target = { session, options: { author } };
  }

  setGoal(goal: string) {
    return this.api.sessions.updateInvestigation({ ...this.target, goal });
  }

  /** An observation, unless the rest says otherwise. */
  add(id: string, statement: string, rest: Draft = {}) {
    return this.addAll([{ id, statement, ...rest }]);
  }

  suppose(id: string, statement: string) {
    return this.add(id, statement, { kind: BeliefKind.HYPOTHESIS });
  }

  addAll(drafts: Draft[]) {
    const beliefs = drafts.map((draft) => ({ kind: BeliefKind.OBSERVATION, ...draft }));
    return this.api.beliefs.addBeliefs({ ...this.target, beliefs, omitResults: true });
  }

  async get(beliefId: string) {
    const { belief } = await this.api.beliefs.getBelief({ session: this.target.session, beliefId });
    if (!belief) throw new Error(`no belief in the reply for ${beliefId}`);
    return belief;
  }

  status() {
    return this.api.sessions.getSessionStatus({ session: this.target.session, report: true });
  }
}

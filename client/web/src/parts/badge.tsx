// How a state is shown: always as a word and a shape, as well as a colour.
import {
  AttemptOutcome,
  type Belief,
  BeliefKind,
  BeliefRole,
  BeliefState,
  type Contradiction,
  ContradictionStatus,
  SessionState,
  Severity,
  Standing,
} from "../data/api";
import { Icon, type IconName } from "./icon";
import { capitalised, nameOf } from "./words";

export interface Mark {
  label: string;
  icon: IconName;
  tone: "neutral" | "open" | "good" | "bad" | "alarm";
}

export const MARKS = {
  open: { label: "Open", icon: "open", tone: "open" },
  confirmed: { label: "Confirmed", icon: "check", tone: "good" },
  refuted: { label: "Refuted", icon: "cross", tone: "bad" },
  retracted: { label: "Retracted", icon: "withdrawn", tone: "neutral" },
  collapsed: { label: "Collapsed", icon: "fallen", tone: "neutral" },
  outdated: { label: "Outdated", icon: "clock", tone: "neutral" },
  disputed: { label: "Disputed", icon: "alarm", tone: "alarm" },
  pending: { label: "Pending", icon: "clock", tone: "open" },
  worked: { label: "Worked", icon: "check", tone: "good" },
  failed: { label: "Failed", icon: "cross", tone: "bad" },
  reverted: { label: "Reverted", icon: "undo", tone: "neutral" },
  cause: { label: "Cause", icon: "target", tone: "good" },
  fix: { label: "Fix", icon: "check", tone: "good" },
  solved: { label: "Solved", icon: "check", tone: "good" },
  reopened: { label: "Reopened", icon: "undo", tone: "alarm" },
  resolved: { label: "Resolved", icon: "check", tone: "good" },
  ignored: { label: "Ignored", icon: "withdrawn", tone: "neutral" },
} satisfies Record<string, Mark>;

/** As much of a belief as a reply happened to give. */
export type BeliefParts = Pick<Belief, "id" | "statement"> & Partial<Omit<Belief, "$typeName">>;

/** The one thing most worth knowing about how a belief stands, if there is any. */
export function markOfBelief(belief: BeliefParts): Mark | undefined {
  if (belief.state === BeliefState.RETRACTED) return MARKS.retracted;
  if (belief.outcome === AttemptOutcome.REVERTED) return MARKS.reverted;
  if (belief.disputedIn?.length) return MARKS.disputed;
  if (belief.outcome === AttemptOutcome.FAILED) return MARKS.failed;
  if (belief.standing === Standing.REFUTED) return MARKS.refuted;
  if (belief.state === BeliefState.COLLAPSED) return MARKS.collapsed;
  if (belief.role === BeliefRole.CAUSE) return MARKS.cause;
  if (belief.role === BeliefRole.FIX) return MARKS.fix;
  if (belief.outcome === AttemptOutcome.WORKED) return MARKS.worked;
  if (belief.outcome === AttemptOutcome.PENDING) return MARKS.pending;
  if (belief.standing === Standing.CONFIRMED) return MARKS.confirmed;
  if (belief.outdatedBy) return MARKS.outdated;
  return belief.kind === BeliefKind.HYPOTHESIS ? MARKS.open : undefined;
}

export function markOfSession(state: SessionState): Mark {
  if (state === SessionState.SOLVED) return MARKS.solved;
  return state === SessionState.REOPENED ? MARKS.reopened : MARKS.open;
}

export function markOfContradiction({ status, severity }: Contradiction): Mark {
  if (status === ContradictionStatus.RESOLVED) return MARKS.resolved;
  if (status === ContradictionStatus.IGNORED) return MARKS.ignored;
  return { ...MARKS.disputed, label: capitalised(nameOf(Severity, severity)) };
}

export function Badge({ mark }: { mark: Mark | undefined }) {
  return mark ? (
    <span class={`badge ${mark.tone}`}>
      <Icon name={mark.icon} />
      {mark.label}
    </span>
  ) : null;
}

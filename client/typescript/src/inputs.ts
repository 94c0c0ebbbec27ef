// Builds the API's input messages from plain values.
import { checkKeys, fieldsOf, listOf, type OneOrMore, refuseType } from "./checks.js";
import type { Request } from "./client.js";
import type * as v1 from "./v1.js";

type NewBelief = NonNullable<Request<"addBelief">["belief"]>;

/** An id, or anything that has one: a recorded belief, a contradiction. */
export type Ref = string | { id: string };

/** What every write takes. */
export interface Writing {
  /** A request id, or an expected revision. */
  options?: Request<"addBelief">["options"];
}

interface Conveniences extends Writing {
  /** The beliefs that it rests on. One may be a whole edge, with a type, strength or label. */
  because?: OneOrMore<Ref | (Partial<v1.Dependency> & { id: string })>;
  /** The beliefs that it disproves. What rested on them alone collapses. */
  refutes?: OneOrMore<Ref>;
  /** The beliefs that it bears out. */
  confirms?: OneOrMore<Ref>;
  /** For an action: the earlier actions that it undoes. */
  reverts?: OneOrMore<Ref>;
  claims?: OneOrMore<string>;
  affects?: OneOrMore<string>;
  /** Where it came from. A string is taken as a citation. */
  source?: string | NewBelief["source"];
}

/** What a belief can have beside its kind and statement. */
export type Details = Omit<NewBelief, "kind" | "statement" | "dependsOn" | keyof Conveniences> & Conveniences;

const DETAILS = [
  "because",
  ...fieldsOf("NewBelief").filter((name) => !["kind", "statement", "dependsOn"].includes(name)),
  "options",
];

export function addition(kind: v1.BeliefKind, statement: string, details: Details = {}): Request<"addBelief"> {
  checkKeys("the details", details, DETAILS);
  const { because, refutes, confirms, reverts, claims, affects, source, options, ...rest } = details;
  const belief = {
    ...rest,
    kind,
    statement,
    dependsOn: listOf(because).map(edgeOf),
    refutes: idsOf("refutes", refutes),
    confirms: idsOf("confirms", confirms),
    reverts: idsOf("reverts", reverts),
    claims: listOf(claims),
    affects: listOf(affects),
    source: typeof source === "string" ? { documentation: { citation: source } } : source,
  };
  return { belief, options };
}

export function idOf(name: string, ref: Ref): string {
  const id = typeof ref === "string" ? ref : ref?.id;
  return typeof id === "string" && id ? id : refuseType(name, "an id, or something with an id", ref);
}

export function idsOf(name: string, refs: OneOrMore<Ref> | undefined): string[] {
  return listOf(refs).map((ref) => idOf(name, ref));
}

/** A belief, or the result of recording one, stands for its id. Any other object is an edge, and is checked as one. */
function edgeOf(premise: Ref): Partial<v1.Dependency> {
  const id = idOf("because", premise);
  return typeof premise === "string" || "statement" in premise || "belief" in premise ? { id } : premise;
}

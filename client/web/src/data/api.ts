// The daemon's API, on the page's own origin.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type CallOptions, Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { type Belief, BeliefKind, BeliefState, Standing } from "../generated/forge/v1/belief_pb";
import {
  BeliefOrder,
  BeliefService,
  type ListBeliefsRequestSchema,
  type ListBeliefsResponse,
} from "../generated/forge/v1/belief_service_pb";
import { ContradictionService } from "../generated/forge/v1/contradiction_service_pb";
import { SessionService } from "../generated/forge/v1/session_service_pb";
import { token } from "./identity";

export * from "../generated/forge/v1/belief_pb";
export * from "../generated/forge/v1/belief_service_pb";
export * from "../generated/forge/v1/commit_pb";
export * from "../generated/forge/v1/contradiction_pb";
export * from "../generated/forge/v1/session_service_pb";

const sendToken: Interceptor = (next) => (request) => {
  // A header cannot hold other characters. Without a token the daemon refuses the call, which is the right answer.
  if (/^[ -~]+$/.test(token.peek())) request.header.set("Authorization", `Bearer ${token.peek()}`);
  return next(request);
};

const transport = createConnectTransport({ baseUrl: "/", useBinaryFormat: true, interceptors: [sendToken] });

export const beliefs = createClient(BeliefService, transport);
export const contradictions = createClient(ContradictionService, transport);
export const sessions = createClient(SessionService, transport);

/** Whether a call failed for want of a daemon. The library reports a broken connection as unknown. */
export function isAway(error: unknown): boolean {
  return [Code.Unavailable, Code.Unknown].includes(ConnectError.from(error).code);
}

export const KINDS = Object.values(BeliefKind).filter((kind): kind is BeliefKind => Number(kind) > 0);

export const stands = ({ state, standing }: Belief) => state === BeliefState.LIVE && standing !== Standing.REFUTED;

type Filters = Omit<MessageInitShape<typeof ListBeliefsRequestSchema>, "$typeName">;
type Found = Omit<ListBeliefsResponse, "$typeName">;

/** The beliefs that match the query or, if that is empty, the latest that pass the filters. */
export function findBeliefs(request: Filters & { query: string }, options: CallOptions): Promise<Found> {
  return request.query
    ? beliefs.searchBeliefs(request, options)
    : beliefs.listBeliefs({ ...request, order: BeliefOrder.LATEST_FIRST }, options);
}

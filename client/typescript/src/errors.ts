import { type ServiceError, status } from "@grpc/grpc-js";
import { type ErrorReason, errorReasonFromJSON } from "./v1.js";

/** A call failed. The message says what to do next. */
export class ForgeError extends Error {
  override name = "ForgeError";
  /** The canonical gRPC code, by name. */
  readonly code: keyof typeof status;
  /** The daemon's stable reason, if it gave one. */
  reason?: ErrorReason;
  /** The field at fault, if there is one. */
  field?: string;
  /** In a batch, the position of the item at fault, counted from 1. */
  item?: number;
  /** Set when a write may or may not have happened. Repeating it with this id settles that. */
  requestId?: string;

  constructor(code: keyof typeof status, message: string) {
    super(message);
    this.code = code;
  }

  /** Whether the daemon went away or could not write. One that stops cancels the calls that it had not begun. */
  get isOutage(): boolean {
    return this.code === "UNAVAILABLE" || this.code === "CANCELLED";
  }
}

export function translate(failure: unknown, address: string): ForgeError {
  if (!(failure instanceof Error && "metadata" in failure)) throw failure;
  const { code, details, metadata } = failure as ServiceError;
  const trailer = (name: string) => metadata.get(`forge-error-${name}`)[0]?.toString();
  const reason = trailer("reason");
  const error = new ForgeError(status[code] as ForgeError["code"], reason ? details : describe(code, details, address));
  if (reason) error.reason = errorReasonFromJSON(reason);
  error.field = trailer("field");
  error.item = Number(trailer("item")) || undefined;
  return error;
}

/** A failure that the daemon did not word gets its address, and loses gRPC's preamble to the cause. */
function describe(code: status, details: string, address: string): string {
  if (code === status.DEADLINE_EXCEEDED) return `the daemon at ${address} did not answer in time`;
  if (code !== status.UNAVAILABLE) return `the call to ${address} failed: ${details}`;
  const cause = details.replace(/^.*Last error: (Error: )?|\.? Resolution note: $/g, "");
  let advice = "check the address, and whether it takes TLS";
  if (address.startsWith("unix:")) {
    advice = "is forge-server listening there?";
  } else if (/certificate/i.test(cause)) {
    advice = "check the TLS certificates: the names that they cover, and that their authority is trusted";
  }
  return `cannot reach a daemon at ${address} (${cause}); ${advice}`;
}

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

export function translate(failure: unknown, address: string, requestId?: string): ForgeError {
  if (!(failure instanceof Error && "metadata" in failure)) throw failure;
  const { code, details, metadata } = failure as ServiceError;
  const trailer = (name: string) => metadata.get(`forge-error-${name}`)[0]?.toString();
  const reason = trailer("reason");
  const context = code === status.UNAVAILABLE ? "cannot reach a daemon at" : "the call failed at";
  const error = new ForgeError(
    status[code] as ForgeError["code"],
    reason ? details : `${context} ${address}: ${details}`,
  );
  if (reason) error.reason = errorReasonFromJSON(reason);
  error.field = trailer("field");
  error.item = Number(trailer("item")) || undefined;
  if (error.isOutage || code === status.DEADLINE_EXCEEDED) error.requestId = requestId;
  return error;
}

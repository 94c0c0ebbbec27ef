import * as v1 from "./v1.js";

/** Keeps a watch's place, so that a new stream goes on from there without gap or repeat. */
export class WatchCursor {
  readonly #request: v1.WatchRequest;
  readonly #seen: Map<string, v1.WatchPosition>;
  #parts: v1.Event[] = [];
  #started = false;

  constructor(request: v1.WatchRequest) {
    this.#request = { ...request };
    this.#seen = new Map(request.after.map((position) => [position.sessionUid, position]));
  }

  nextRequest(): v1.WatchRequest {
    this.#parts = [];
    return { ...this.#request, after: [...this.#seen.values()] };
  }

  /** Returns what to hand over, if anything: first the start of the watch, then whole commits. */
  advance(message: v1.WatchResponse): v1.WatchResponse | undefined {
    if (message.started) {
      for (const position of message.positions) this.#seen.set(position.sessionUid, position);
      // "From now on" has been pinned down: a session that is not named by now is wanted from its beginning.
      this.#request.fromRevision ||= 1;
      const resumed = this.#started;
      this.#started = true;
      return resumed ? undefined : message;
    }
    // The parts of a large commit are held back until the last, for a new stream would begin the commit again.
    this.#parts.push(...message.events);
    if (message.partial) return undefined;
    const events = this.#parts.splice(0);
    const { uid, revision } = message.session as v1.Session;
    if (events.at(-1)?.kind === v1.EventKind.SESSION_DELETED) {
      // A new stream that named it would be told of the deletion again. A successor is wanted whole.
      this.#seen.delete(uid);
      this.#request.fromRevision = 1;
    } else {
      this.#seen.set(uid, { sessionUid: uid, revision, generation: message.generation });
      // Any other session of this name is a successor, even if the deletion falls in an outage.
      if (!this.#request.allSessions) this.#request.fromRevision = 1;
    }
    return { ...message, events };
  }
}

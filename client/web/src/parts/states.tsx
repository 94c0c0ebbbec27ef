// What stands in for content that is loading, missing, refused or cut short.
import { Code, type ConnectError } from "@connectrpc/connect";
import type { ComponentChildren } from "preact";
import { isAway } from "../data/api";
import type { List, Query } from "../data/query";
import { addressOf, addressWith, route } from "../data/route";
import { capitalised, number } from "./words";

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

function Failure({ error }: { error: ConnectError }) {
  // The banner at the top tells of these.
  if (isAway(error) || error.code === Code.Unauthenticated) return <p class="waiting">Waiting for the daemon…</p>;
  const { at, session } = route.value;
  return (
    <div class="empty" role="alert">
      <strong>This cannot be shown</strong>
      <p>{capitalised(error.rawMessage.replace(/^at_revision/, "that revision"))}</p>
      {at && <a href={addressWith({ at: "" })}>Go to the latest revision</a>}
      {session &&
        (error.code === Code.NotFound ? (
          <a href={addressOf({ session, at, view: "beliefs" })}>See this session's beliefs</a>
        ) : (
          <a href="#/">See all sessions</a>
        ))}
    </div>
  );
}

export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ComponentChildren }) {
  if (query.data) return <>{children(query.data)}</>;
  return query.error ? <Failure error={query.error} /> : <p class="waiting">Loading…</p>;
}

/** The foot of a list, which says what is left out. */
export function More({ list: { items, total, showMore } }: { list: List<unknown> }) {
  return showMore ? (
    <p class="more">
      Showing {total ? `${number(items.length)} of ${number(total)}` : `the latest ${number(items.length)}`}
      <button type="button" onClick={showMore}>
        Show more
      </button>
    </p>
  ) : null;
}

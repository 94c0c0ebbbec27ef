// The address, which holds all that decides what is shown: #/s/SESSION/VIEW?belief=b7&at=12
import { computed, signal } from "@preact/signals";
import { ownName, token } from "./identity";

export const VIEWS = ["briefing", "board", "timeline", "graph", "beliefs", "contradictions"] as const;
export type View = (typeof VIEWS)[number];

const OPTIONS = ["belief", "contradiction", "at", "q", "kind", "author", "focus", "size", "closed"] as const;

/** What is absent is empty. Without a session, it is the list of sessions. */
export type Route = { session: string; view: View } & Record<(typeof OPTIONS)[number], string>;

function parse(hash: string): Route {
  const [, session = "", view, query] = hash.match(/^#\/(?:s\/([^/?]*)\/?([^?]*))?\??(.*)$/) ?? [];
  const options = new URLSearchParams(query);
  const route = {
    // Unlike decodeURIComponent, this does not throw at a stray percent sign.
    session: new URLSearchParams(`name=${session.replace(/[+&]/g, encodeURIComponent)}`).get("name"),
    view: VIEWS.find((known) => known === view) ?? "briefing",
    ...Object.fromEntries(OPTIONS.map((name) => [name, options.get(name) ?? ""])),
  } as Route;
  return /^[1-9]\d{0,14}$/.test(route.at) ? route : { ...route, at: "" };
}

export const route = signal(parse(""));

/** The address of a place, from scratch. */
export function addressOf(place: Partial<Route>): string {
  const path = place.session ? `s/${encodeURIComponent(place.session)}/${place.view ?? "briefing"}` : "";
  const query = String(new URLSearchParams(OPTIONS.flatMap((name) => (place[name] ? [[name, place[name]]] : []))));
  return `#/${path}${query && `?${query}`}`;
}

/** The present address, with some changes. */
export const addressWith = (changes: Partial<Route>) => addressOf({ ...route.value, ...changes });

/** The address of another view. The selection and the revision carry over, and the filters do not. */
export function addressOfView(view: View, options: Partial<Route> = {}): string {
  const { session, belief, contradiction, at } = route.value;
  return addressOf({ session, belief, contradiction, at, view, ...options });
}

/** Changes the address without adding to the browser's history, as typing and sliding should. */
export function adjust(changes: Partial<Route>): void {
  history.replaceState(null, "", addressWith(changes));
  route.value = parse(location.hash);
}

export const sessionName = computed(() => route.value.session);

/** The fields that every read of the shown session takes. */
export const scope = computed(() => ({ session: route.value.session, atRevision: BigInt(route.value.at) }));

/** Takes in a link from `forge-client ui`, and leaves no trace of its secret in the address bar or the history. */
function acceptInvitation(): void {
  const invitation = new URLSearchParams(location.hash.slice(1));
  token.value = invitation.get("secret") ?? token.value;
  ownName.value = invitation.get("author") ?? ownName.value;
  history.replaceState(null, "", addressOf({ session: invitation.get("session") ?? "" }));
}

export function followAddress(): void {
  const read = () => {
    if (!location.hash.startsWith("#/")) acceptInvitation();
    route.value = parse(location.hash);
  };
  read();
  addEventListener("hashchange", read);
}

// What happened, latest first, with a lane for each author.
import { BeliefKind, type Event, EventKind, type GetSessionStatusResponse, sessions } from "../data/api";
import { useList } from "../data/query";
import { addressWith, route, scope } from "../data/route";
import { Author, Avatar } from "../parts/author";
import { Id, Statement, selecting } from "../parts/belief";
import { selectingContradiction } from "../parts/contradiction";
import { Icon, type IconName } from "../parts/icon";
import { Empty, Loaded, More } from "../parts/states";
import { Time } from "../parts/time";
import { capitalised, nameOf } from "../parts/words";

/** Later authors share the last. */
const MOST_LANES = 6;

const ICONS: Partial<Record<EventKind, IconName>> = {
  [EventKind.BELIEF_RETRACTED]: "withdrawn",
  [EventKind.BELIEF_RESTORED]: "undo",
  [EventKind.CONTRADICTION_OPENED]: "alarm",
  [EventKind.CONTRADICTION_REOPENED]: "alarm",
  [EventKind.CONTRADICTION_RESOLVED]: "check",
  [EventKind.GOAL_SET]: "target",
  [EventKind.SESSION_SOLVED]: "check",
  [EventKind.SESSION_REOPENED]: "undo",
};

const keyOf = (event: Event) => `${event.revision} ${event.beliefIds} ${event.summary}`;

/** Gathers the events that one author made in one commit, each group in the order in which they happened. */
function byCommit(latestFirst: Event[]): [Event, ...Event[]][] {
  const commits: [Event, ...Event[]][] = [];
  for (const event of latestFirst) {
    const commit = commits.at(-1);
    if (commit?.[0].revision === event.revision && commit[0].author === event.author) commit.unshift(event);
    else commits.push([event]);
  }
  return commits;
}

/** Leaves out how a refutation is stored, as a contradiction opened and resolved at once, and what repeats it. */
function worthTelling(commit: Event[]): Event[] {
  const has = (kind: EventKind, contradictionId = "") =>
    commit.some((event) => event.kind === kind && event.contradictionId === contradictionId);
  if (!has(EventKind.BELIEF_SETTLED)) return commit;
  return commit.filter(
    ({ kind, contradictionId }) =>
      kind !== EventKind.EVIDENCE_CHANGED &&
      !(has(EventKind.CONTRADICTION_OPENED, contradictionId) && has(EventKind.CONTRADICTION_RESOLVED, contradictionId)),
  );
}

function EventLine({ event }: { event: Event }) {
  const [id = ""] = event.beliefIds;
  if (event.kind === EventKind.BELIEF_ADDED) {
    return (
      <a class="event" {...selecting(id)}>
        <span class="meta">
          {nameOf(BeliefKind, event.beliefKind)} <Id id={id} />
        </span>
        <Statement text={event.statement} />
      </a>
    );
  }
  const icon = ICONS[event.kind] ?? "next";
  // A belief's id may start the sentence, and must keep its case.
  const summary = id && event.summary.startsWith(id) ? event.summary : capitalised(event.summary);
  const link = event.contradictionId ? selectingContradiction(event.contradictionId) : id ? selecting(id) : undefined;
  const Line = link ? "a" : "span";
  return (
    <Line class="event consequence" {...link}>
      <span class={icon === "alarm" ? "meta alarm" : "meta"}>
        <Icon name={icon} />
      </span>
      <Statement text={event.reason ? `${summary} — ${event.reason}` : summary} />
    </Line>
  );
}

function Commit({ events, lane }: { events: [Event, ...Event[]]; lane: number }) {
  const [{ author, revision, time }] = events;
  return (
    <li style={{ "--lane": lane }}>
      <span class="lanes">
        <Avatar name={author} />
      </span>
      <bdi class="who">{author || "anonymous"}</bdi>
      <div class="events">
        {worthTelling(events).map((event) => (
          <EventLine key={keyOf(event)} event={event} />
        ))}
      </div>
      <span class="meta when">
        <Time time={time} />
        <a href={addressWith({ at: String(revision) })} title={`Show the session as of revision ${revision}`}>
          r{String(revision)}
        </a>
      </span>
    </li>
  );
}

export function Timeline({ status }: { status: GetSessionStatusResponse }) {
  const query = useList(sessions.listHistory, { ...scope.value, latestFirst: true }, (page) => page.events, keyOf);
  const authors = status.session?.authors ?? [];
  const lanes = authors.slice(0, MOST_LANES);
  const laneOf = (author: string) => (lanes.includes(author) ? lanes.indexOf(author) : Math.max(0, lanes.length - 1));
  const chosen = route.value.author;
  return (
    <div class="stack">
      <nav class="chips" aria-label="Authors">
        <a href={addressWith({ author: "" })} aria-current={!chosen}>
          Everyone
        </a>
        {authors.map((author) => (
          <a key={author} href={addressWith({ author })} aria-current={author === chosen}>
            <Author name={author} />
          </a>
        ))}
      </nav>
      <Loaded query={query}>
        {(list) => {
          const commits = byCommit(list.items).filter(([{ author }]) => !chosen || author === chosen);
          return (
            <div>
              {commits.length === 0 ? (
                <Empty title="Nothing by this author in the latest events">Show more, or choose another.</Empty>
              ) : (
                <ol class="timeline" aria-label="Commits" style={{ "--lanes": Math.max(1, lanes.length) }}>
                  {commits.map((events) => (
                    <Commit key={keyOf(events.at(-1) ?? events[0])} events={events} lane={laneOf(events[0].author)} />
                  ))}
                </ol>
              )}
              <More list={list} />
            </div>
          );
        }}
      </Loaded>
    </div>
  );
}

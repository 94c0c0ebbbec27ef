// The front page: every session, and a search across them.
import { beliefs, type Session, SessionState, sessions } from "../data/api";
import { useList } from "../data/query";
import { addressOf, adjust, route } from "../data/route";
import { Authors } from "../parts/author";
import { Badge, MARKS, markOfSession } from "../parts/badge";
import { BeliefCards, keyOfBelief, Statement } from "../parts/belief";
import { SearchBox } from "../parts/search-box";
import { Section } from "../parts/section";
import { Empty, Loaded, More } from "../parts/states";
import { Time } from "../parts/time";
import { counted } from "../parts/words";

function SessionCard({ session }: { session: Session }) {
  const alarms = session.openContradictions;
  return (
    <li>
      <a class="card session" href={addressOf({ session: session.name })}>
        <span class="headline">
          <Statement text={session.goal || session.name} />
          {alarms > 0 && <Badge mark={{ ...MARKS.disputed, label: counted(alarms, "open alarm") }} />}
          <Badge mark={markOfSession(session.state)} />
        </span>
        {session.state === SessionState.SOLVED && (
          <span class="evidence">
            <strong>Cause</strong> <Statement text={session.conclusion?.cause ?? ""} />
          </span>
        )}
        <span class="meta">
          {session.goal ? <bdi class="session-name">{session.name}</bdi> : <span>No goal yet</span>}
          <span>{counted(session.totalBeliefs, "belief")}</span>
          <Authors names={session.authors} most={4} />
          <Time time={session.lastActivity} />
        </span>
      </a>
    </li>
  );
}

/** The sessions whose names start with the prefix. With one, an empty list is not worth showing. */
function SessionList({ prefix }: { prefix: string }) {
  const query = useList(
    sessions.listSessions,
    { prefix, latestFirst: true },
    (page) => page.sessions,
    (session) => session.name,
  );
  return (
    <Loaded query={query}>
      {(list) =>
        list.items.length > 0 ? (
          <div>
            <ul class="cards">
              {list.items.map((session) => (
                <SessionCard key={session.name} session={session} />
              ))}
            </ul>
            <More list={list} />
          </div>
        ) : (
          !prefix && (
            <Empty title="No sessions yet">
              One appears here as soon as an agent writes to it. To start one yourself, run:
              <code>forge-client session goal "What is wrong"</code>
            </Empty>
          )
        )
      }
    </Loaded>
  );
}

function Matches({ words }: { words: string }) {
  const query = useList(
    beliefs.searchBeliefs,
    { query: words, allSessions: true },
    (page) => page.beliefs,
    keyOfBelief,
  );
  return (
    <Loaded query={query}>
      {(list) =>
        list.items.length > 0 ? (
          <Section title="Matching beliefs" count={list.total}>
            <BeliefCards beliefs={list.items} />
            <More list={list} />
          </Section>
        ) : (
          <Empty title="No belief matches">Try other words, such as a name from an error message.</Empty>
        )
      }
    </Loaded>
  );
}

export function Sessions() {
  const words = route.value.q.trim();
  return (
    <div class="page narrow stack">
      <div class="title">
        <h1>Sessions</h1>
        <SearchBox label="Search all sessions" query={route.value.q} onSearch={(q) => adjust({ q })} />
      </div>
      <SessionList prefix={words} />
      {words && <Matches words={words} />}
    </div>
  );
}

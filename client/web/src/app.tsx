// The frame around every view: the top bar, and what is wrong with the connection.
import { useEffect } from "preact/hooks";
import { ownName, token } from "./data/identity";
import { access, connection } from "./data/live";
import { route, sessionName } from "./data/route";
import { OpenForm, Receipt } from "./forms/write-form";
import { Author } from "./parts/author";
import { Badge, type Mark } from "./parts/badge";
import { Icon } from "./parts/icon";
import { Sessions } from "./sessions/sessions";
import { TokenForm } from "./sessions/token-form";
import { Investigation } from "./views/investigation";

const CONNECTION_MARKS: Record<typeof connection.value, Mark> = {
  connecting: { label: "Connecting", icon: "clock", tone: "neutral" },
  live: { label: "Live", icon: "target", tone: "good" },
  polling: { label: "Not live", icon: "clock", tone: "neutral" },
  away: { label: "Away", icon: "alarm", tone: "alarm" },
  locked: { label: "Locked", icon: "withdrawn", tone: "alarm" },
};

function forgetToken() {
  token.value = "";
  location.reload();
}

function TopBar() {
  const { session, view } = route.value;
  const name = access.value?.author || ownName.value;
  useEffect(() => {
    document.title = session ? `${session} · ${view} · Forge` : "Sessions · Forge";
  }, [session, view]);
  return (
    <header class="top">
      <div class="top-bar">
        <a class="brand" href="#/" aria-label="Forge: all sessions">
          <Icon name="anvil" />
          Forge
        </a>
        <span class="crumb">{session && <bdi>{session}</bdi>}</span>
        <span role="status" aria-label="Connection">
          <Badge mark={CONNECTION_MARKS[connection.value]} />
        </span>
        {access.value?.readOnly && <span class="badge neutral">Read-only</span>}
        {name && <Author name={name} />}
        {access.value?.author && (
          <button type="button" class="quiet" onClick={forgetToken}>
            Sign out
          </button>
        )}
      </div>
      {connection.value === "away" && (
        <p class="away alarm" role="alert">
          <strong>The daemon is away.</strong> This page will catch up when it is back. To start a private daemon again,
          run <code>forge-client ui</code>.
        </p>
      )}
    </header>
  );
}

export function App() {
  const session = sessionName.value;
  const isLocked = connection.value === "locked";
  // What was already on the screen stays behind the form, so that a new token finds the reader where they were.
  const isShown = !isLocked || access.value !== undefined;
  return (
    <>
      <TopBar />
      <main>
        {isLocked && <TokenForm />}
        {isShown && (session ? <Investigation key={session} /> : <Sessions />)}
        <OpenForm />
        <Receipt />
      </main>
    </>
  );
}

// One session: its heading, the chosen view, and the panel of what is selected.
import { Code } from "@connectrpc/connect";
import type { ComponentType } from "preact";
import { type GetSessionStatusResponse, type Session, sessions } from "../data/api";
import { canWrite } from "../data/live";
import { useQuery } from "../data/query";
import { addressOfView, route, scope, VIEWS, type View } from "../data/route";
import { AddBeliefForm } from "../forms/belief-forms";
import { ConcludeForm } from "../forms/conclude-form";
import { FormButton } from "../forms/write-form";
import { Graph } from "../graph/graph";
import { Panel } from "../panels/panel";
import { Authors } from "../parts/author";
import { Badge, markOfSession } from "../parts/badge";
import { Statement } from "../parts/belief";
import { Icon } from "../parts/icon";
import { Empty, Loaded } from "../parts/states";
import { Time } from "../parts/time";
import { capitalised, counted, number } from "../parts/words";
import { Beliefs } from "./beliefs";
import { Board } from "./board";
import { Briefing } from "./briefing";
import { Contradictions } from "./contradictions";
import { PostMortemButton } from "./post-mortem";
import { RevisionSlider } from "./revision-slider";
import { Timeline } from "./timeline";

const COMPONENTS: Record<View, ComponentType<{ status: GetSessionStatusResponse }>> = {
  briefing: Briefing,
  board: Board,
  timeline: Timeline,
  graph: Graph,
  beliefs: Beliefs,
  contradictions: Contradictions,
};

function Heading({ session }: { session: Session }) {
  return (
    <div class="title">
      <div>
        <h1 title={session.goal}>
          <Statement text={session.goal || session.name} />
        </h1>
        <p class="meta">
          <Badge mark={markOfSession(session.state)} />
          <span>{counted(session.totalBeliefs, "belief")}</span>
          <Authors names={session.authors} most={5} />
          <span>
            last write <Time time={session.lastActivity} />
          </span>
        </p>
      </div>
      <div class="actions">
        <PostMortemButton />
        {canWrite.value && (
          <>
            <FormButton form={<ConcludeForm />}>Conclude</FormButton>
            <FormButton form={<AddBeliefForm />} primary>
              <Icon name="plus" />
              Add belief
            </FormButton>
          </>
        )}
      </div>
    </div>
  );
}

function Tabs({ alarms }: { alarms: number }) {
  return (
    <nav class="tabs" aria-label="Views">
      {VIEWS.map((view) => (
        <a key={view} href={addressOfView(view)} aria-current={view === route.value.view && "page"}>
          {capitalised(view)}
          {view === "contradictions" && alarms > 0 && <span class="badge alarm">{number(alarms)}</span>}
        </a>
      ))}
    </nav>
  );
}

export function Investigation() {
  const query = useQuery(sessions.getSessionStatus, { ...scope.value, omitWeakPoints: true });
  const Shown = COMPONENTS[route.value.view];
  if (query.error?.code === Code.NotFound && !route.value.at) {
    return (
      <div class="page narrow">
        <Empty title="There is no session of this name">
          It will appear here as soon as an agent writes to it. Or <a href="#/">see all sessions</a>.
        </Empty>
      </div>
    );
  }
  return (
    <Loaded query={query}>
      {(status) => (
        <div class="workspace">
          <div class="page">
            {status.session && <Heading session={status.session} />}
            <div class="view-bar">
              <Tabs alarms={status.totalOpenContradictions} />
              <RevisionSlider shown={Number(status.revision)} />
            </div>
            <Shown status={status} />
          </div>
          <Panel />
        </div>
      )}
    </Loaded>
  );
}

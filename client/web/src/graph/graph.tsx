// The graph view: which beliefs to draw, and the key to the drawing.
import type { CallOptions } from "@connectrpc/connect";
import { beliefs, GraphFormat } from "../data/api";
import { useQuery } from "../data/query";
import { addressWith, adjust, route, scope } from "../data/route";
import { Empty, Loaded } from "../parts/states";
import { counted } from "../parts/words";
import { Canvas, Line } from "./canvas";
import { type Link, linksAmong } from "./layout";

const SIZES = [50, 150, 500] as const;

const LEGEND: [Link["relation"], string][] = [
  ["rests", "rests on"],
  ["confirms", "confirms"],
  ["refutes", "refutes"],
  ["conflicts", "conflicts with"],
];

function Legend() {
  return (
    <p class="meta">
      {LEGEND.map(([relation, label]) => (
        <span key={relation} class="legend">
          <svg aria-hidden="true" width={36} height={12}>
            <Line relation={relation} path="M34,6H2" />
          </svg>
          {label}
        </span>
      ))}
    </p>
  );
}

/** Its answer names the choice that it was made for, so that a new choice gets a new camera. */
async function readGraph(request: typeof scope.value & { focusId: string; maxBeliefs: number }, options: CallOptions) {
  const graph = await beliefs.renderGraph({ ...request, format: GraphFormat.BELIEFS }, options);
  return { ...graph, ...linksAmong(graph.beliefs), choice: `${request.maxBeliefs} ${request.focusId}` };
}

export function Graph() {
  const { focus, size } = route.value;
  const maxBeliefs = SIZES.find((known) => known === Number(size)) ?? SIZES[0];
  const query = useQuery(readGraph, { ...scope.value, focusId: focus, maxBeliefs });
  return (
    <Loaded query={query}>
      {({ beliefs, links, leftOut, total, note, choice }) =>
        total === 0 ? (
          <Empty title="Nothing to draw yet">Add a belief, and it appears here with what it rests on.</Empty>
        ) : (
          <div class="graph">
            <div class="graph-bar">
              <Legend />
              <p class="meta">
                {note} {leftOut > 0 && `${counted(leftOut, "line")} left out.`}
                {focus && <a href={addressWith({ focus: "" })}>Show the whole session</a>}
                {total > SIZES[0] && (
                  <select
                    aria-label="Most beliefs to draw"
                    value={maxBeliefs}
                    onChange={({ currentTarget }) => adjust({ size: currentTarget.value })}
                  >
                    {SIZES.map((most) => (
                      <option key={most} value={most}>
                        Up to {most}
                      </option>
                    ))}
                  </select>
                )}
              </p>
            </div>
            <Canvas key={choice} beliefs={beliefs} links={links} />
          </div>
        )
      }
    </Loaded>
  );
}

// Where the boxes and the lines of the graph go.
import { type EdgeLabel, graphlib, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { Belief } from "../data/api";

export const BOX = { width: 216, height: 82 };
const GAP = 24;
/** Of the screen space that a drawing usually gets. */
const ASPECT = 2.1;
/** The layout's time grows steeply with the lines. */
const MOST_LINES_PER_BOX = 3;

export const RELATIONS = ["conflicts", "refutes", "confirms", "rests"] as const;

export interface Link {
  from: string;
  to: string;
  relation: (typeof RELATIONS)[number];
}

export interface Drawing {
  width: number;
  height: number;
  /** The top left corner of each belief's box. */
  boxes: Map<string, Point>;
  lines: (Link & { points: Point[] })[];
}

/** The links among some beliefs, at most one for each pair, and how many more there are than can be drawn. */
export function linksAmong(beliefs: Belief[]): { links: Link[]; leftOut: number } {
  const present = new Set(beliefs.map(({ id }) => id));
  const lastMember = new Map<string, string>();
  const links = new Map<string, Link>();
  for (const { id, dependsOn, evidenceFor, evidenceAgainst, disputedIn } of beliefs) {
    const add = (from: string, to: string, relation: Link["relation"]) =>
      present.has(from) && present.has(to) && links.set([from, to].sort().join("\n"), { from, to, relation });
    for (const premise of dependsOn) if (!links.has([id, premise.id].sort().join("\n"))) add(id, premise.id, "rests");
    for (const evidence of evidenceFor) add(evidence, id, "confirms");
    for (const evidence of evidenceAgainst) add(evidence, id, "refutes");
    for (const contradiction of disputedIn) {
      add(id, lastMember.get(contradiction) ?? "", "conflicts");
      lastMember.set(contradiction, id);
    }
  }
  const all = [...links.values()].sort((a, b) => RELATIONS.indexOf(a.relation) - RELATIONS.indexOf(b.relation));
  const most = Math.max(100, MOST_LINES_PER_BOX * beliefs.length);
  return { links: all.slice(0, most), leftOut: Math.max(0, all.length - most) };
}

/** Ids and links by position. An id such as "constructor" would upset the library, which keeps them as keys. */
type Graph = graphlib.Graph<{ width?: number; height?: number }, NodeLabel & { id: string }, EdgeLabel & Link>;

function connectedParts(ids: string[], links: Link[]): Graph[] {
  const nodes = new Map(ids.map((id, index) => [id, String(index)]));
  const whole: Graph = new graphlib.Graph();
  for (const [id, node] of nodes) whole.setNode(node, { id, ...BOX });
  // Against the arrows, which puts the foundations on the left.
  for (const link of links) whole.setEdge(nodes.get(link.to) ?? "", nodes.get(link.from) ?? "", { ...link });
  return graphlib.alg.components(whole).map((part) => whole.filterNodes((node) => part.includes(node)));
}

/** Lays out each connected part, and packs the parts in rows. Laid out together they would make one tall column. */
export function draw(ids: string[], links: Link[]): Drawing {
  const parts = connectedParts(ids, links).map((graph) => {
    const settings = { rankdir: "LR", nodesep: 14, ranksep: 44, edgesep: 10, width: 0, height: 0 };
    layout(graph.setGraph(settings));
    return { graph, width: graph.graph().width ?? 0, height: graph.graph().height ?? 0 };
  });
  parts.sort((a, b) => b.height - a.height || b.width - a.width);
  const area = parts.reduce((sum, { width, height }) => sum + (width + GAP) * (height + GAP), 0);
  const rowWidth = Math.max(Math.sqrt(area * ASPECT), ...parts.map(({ width }) => width));

  const drawing: Drawing = { width: 0, height: 0, boxes: new Map(), lines: [] };
  const rows: Point[] = [];
  for (const { graph, width, height } of parts) {
    let free = rows.find(({ x }) => x + width <= rowWidth);
    if (!free) {
      free = { x: 0, y: rows.length > 0 ? drawing.height + GAP : 0 };
      rows.push(free);
    }
    const { x: left, y: top } = free;
    for (const { id, x = 0, y = 0 } of graph.nodes().map((node) => graph.node(node))) {
      drawing.boxes.set(id, { x: left + x - BOX.width / 2, y: top + y - BOX.height / 2 });
    }
    for (const { from, to, relation, points = [] } of graph.edges().map((edge) => graph.edge(edge))) {
      drawing.lines.push({ from, to, relation, points: points.map(({ x, y }) => ({ x: left + x, y: top + y })) });
    }
    free.x += width + GAP;
    drawing.width = Math.max(drawing.width, left + width);
    drawing.height = Math.max(drawing.height, top + height);
  }
  return drawing;
}

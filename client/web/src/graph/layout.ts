// Where the boxes and the lines of the graph go.
import { type EdgeLabel, graphlib, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { Belief } from "../data/api";

export const BOX = { width: 208, height: 80 };
const COLUMN_GAP = 36;
const COLUMN = BOX.width + COLUMN_GAP;
const ROW_GAP = 18;
/** Of the screen space that a drawing usually gets. */
const ASPECT = 2.1;
/** Beyond those that the widest part needs. */
const MOST_EXTRA_COLUMNS = 20;
/** The layout's time grows steeply with the lines. */
const MOST_LINES_PER_BOX = 3;

export const RELATIONS = ["conflicts", "refutes", "confirms", "rests"] as const;

export interface Link {
  from: string;
  to: string;
  relation: (typeof RELATIONS)[number];
}

interface Size {
  width: number;
  height: number;
}

export interface Drawing extends Size {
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

const columnsFor = (width: number) => Math.ceil((width + COLUMN_GAP) / COLUMN);

/** Stacks the parts in some columns, each as high as it can go. */
function pack(parts: Size[], columns: number): Size & { corners: Point[] } {
  const floors: number[] = Array(columns).fill(0);
  const corners = parts.map(({ width, height }) => {
    const span = columnsFor(width);
    const tops = floors.slice(span - 1).map((_, column) => Math.max(...floors.slice(column, column + span)));
    const y = Math.min(...tops);
    const column = tops.indexOf(y);
    floors.fill(y + height + ROW_GAP, column, column + span);
    return { x: column * COLUMN, y };
  });
  const used = floors.findLastIndex((floor) => floor > 0) + 1;
  return { corners, width: used * COLUMN - COLUMN_GAP, height: Math.max(...floors) - ROW_GAP };
}

/** The packing that can be shown largest. */
function packBest(parts: Size[]) {
  const least = Math.max(1, ...parts.map(({ width }) => columnsFor(width)));
  const extent = ({ width, height }: Size) => Math.max(width, height * ASPECT);
  return Array.from({ length: MOST_EXTRA_COLUMNS + 1 }, (_, extra) => pack(parts, least + extra)).reduce(
    (best, next) => (extent(next) < extent(best) ? next : best),
  );
}

/** Where a line that heads for a point leaves a box: at its side, so that it does not pass behind the next box down. */
function port({ x = 0, y = 0 }: NodeLabel, towards: Point): Point {
  const reach = BOX.height / 3;
  return {
    x: x + (Math.sign(towards.x - x) * BOX.width) / 2,
    y: y + Math.max(-reach, Math.min(reach, (towards.y - y) / 3)),
  };
}

/** Lays out each connected part, and packs the parts. Laid out together they would make one tall column. */
export function draw(ids: string[], links: Link[]): Drawing {
  const parts = connectedParts(ids, links).map((graph) => {
    const settings = { rankdir: "LR", nodesep: 12, ranksep: COLUMN_GAP, edgesep: 8, width: 0, height: 0 };
    layout(graph.setGraph(settings));
    return { graph, width: graph.graph().width ?? 0, height: graph.graph().height ?? 0 };
  });
  parts.sort((a, b) => b.width - a.width || b.height - a.height);
  const { corners, width, height } = packBest(parts);

  const drawing: Drawing = { width, height, boxes: new Map(), lines: [] };
  for (const [index, { graph }] of parts.entries()) {
    const { x: left, y: top } = corners[index] as Point;
    for (const { id, x = 0, y = 0 } of graph.nodes().map((node) => graph.node(node))) {
      drawing.boxes.set(id, { x: left + x - BOX.width / 2, y: top + y - BOX.height / 2 });
    }
    for (const edge of graph.edges()) {
      const { from, to, relation, points = [] } = graph.edge(edge);
      const bends = points.slice(1, -1);
      const start = port(graph.node(edge.v), bends[1] ?? (points.at(-1) as Point));
      const end = port(graph.node(edge.w), bends.at(-2) ?? (points[0] as Point));
      const path = [start, ...bends, end].map(({ x, y }) => ({ x: left + x, y: top + y }));
      drawing.lines.push({ from, to, relation, points: path });
    }
  }
  return drawing;
}

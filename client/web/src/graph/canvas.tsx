// The drawing itself: boxes that are links, over lines, under a camera.
import type { Point } from "@dagrejs/dagre";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { type Belief, BeliefKind } from "../data/api";
import { route } from "../data/route";
import { Badge, markOfBelief } from "../parts/badge";
import { Id, Statement, selecting } from "../parts/belief";
import { Icon, type IconName } from "../parts/icon";
import { nameOf } from "../parts/words";
import { Camera } from "./camera";
import { BOX, draw, type Link } from "./layout";

const CONTROLS: [key: string, icon: IconName, label: string][] = [
  ["+", "plus", "Zoom in"],
  ["-", "minus", "Zoom out"],
  ["0", "fit", "Fit all"],
];

/** A smooth line from the first point to the last, which the others pull at. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${x},${y}`;
    return next ? `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}` : `L${x},${y}`;
  });
  return steps.join("");
}

/** The ends of the lines, which the legend uses too. Each starts at the belief that it points to. */
function Markers() {
  const shapes = { rests: "M9 1L1 5l8 4z", refutes: "M2 1l8 8M10 1L2 9", confirms: "M1 5a3 3 0 1 0 6 0 3 3 0 0 0-6 0" };
  return (
    <defs>
      {Object.entries(shapes).map(([relation, shape]) => (
        <marker
          key={relation}
          id={`end-${relation}`}
          class={relation}
          refY={5}
          markerWidth={12}
          markerHeight={10}
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d={shape} />
        </marker>
      ))}
    </defs>
  );
}

export function Line({ relation, path, isLit }: { relation: Link["relation"]; path: string; isLit?: boolean }) {
  const marker = relation === "conflicts" ? undefined : `url(#end-${relation})`;
  return <path class={`line ${relation}${isLit ? " lit" : ""}`} d={path} marker-start={marker} />;
}

function Box({ belief, at, onFocus }: { belief: Belief; at?: Point; onFocus: () => void }) {
  const mark = markOfBelief(belief);
  const { href, "aria-current": isSelected } = selecting(belief.id);
  return (
    <a
      href={href}
      aria-current={isSelected}
      class={`box ${mark?.tone ?? "plain"}`}
      style={{ left: `${at?.x}px`, top: `${at?.y}px`, width: `${BOX.width}px`, height: `${BOX.height}px` }}
      title={belief.statement}
      draggable={false}
      // Not for a press of the mouse: the box would move away from under it.
      onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && onFocus()}
    >
      <span class="meta">
        <Id id={belief.id} />
        <span class="kind">{nameOf(BeliefKind, belief.kind)}</span>
        <Badge mark={mark} />
      </span>
      <Statement text={belief.statement} />
    </a>
  );
}

export function Canvas({ beliefs, links }: { beliefs: Belief[]; links: Link[] }) {
  const ids = beliefs.map(({ id }) => id);
  const drawing = useMemo(() => draw(ids, links), [JSON.stringify([ids, links])]);
  const selected = route.value.belief;
  const frame = useRef<HTMLDivElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const camera = useRef<Camera>(null);

  useLayoutEffect(() => {
    if (frame.current && sheet.current) camera.current = new Camera(frame.current, sheet.current);
    return () => camera.current?.close();
  }, []);
  useLayoutEffect(() => camera.current?.show(drawing), [drawing]);
  useLayoutEffect(() => camera.current?.reveal(selected), [selected]);

  function onKeyDown(event: KeyboardEvent) {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!isShortcut && camera.current?.press(event.key)) event.preventDefault();
  }

  return (
    <section class="canvas" aria-label="Graph" onKeyDown={onKeyDown}>
      <div class="zoom">
        {CONTROLS.map(([key, icon, label]) => (
          <button
            key={key}
            type="button"
            aria-label={label}
            title={`${label} (${key})`}
            onClick={() => camera.current?.press(key)}
          >
            <Icon name={icon} />
          </button>
        ))}
      </div>
      <div class="frame" ref={frame}>
        <div class="sheet" ref={sheet}>
          <svg aria-hidden="true" width={drawing.width} height={drawing.height}>
            <Markers />
            {drawing.lines.map(({ from, to, relation, points }) => (
              <Line
                key={`${from}\n${to}`}
                relation={relation}
                path={curve(points)}
                isLit={from === selected || to === selected}
              />
            ))}
          </svg>
          {beliefs.map((belief) => (
            <Box
              key={belief.id}
              belief={belief}
              at={drawing.boxes.get(belief.id)}
              onFocus={() => camera.current?.reveal(belief.id)}
            />
          ))}
        </div>
      </div>
    </section>
  );
}

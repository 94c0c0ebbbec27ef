const RING = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2z";

const STROKES = {
  open: RING,
  check: "M3 8.5l3.5 3.5L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  alarm: "M8 2.2L14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
  clock: `${RING}M8 5v3.2l2 1.3`,
  undo: "M5.5 3L2.5 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  withdrawn: `${RING}M4 12l8-8`,
  fallen: "M8 2v8M4.5 6.5L8 10l3.5-3.5M3 13.5h10",
  target: `${RING}M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z`,
  next: "M2.5 8h11M9 3.5L13.5 8 9 12.5",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  download: "M8 2v8M4.5 6.5L8 10l3.5-3.5M2.5 11v2.5h11V11",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5L14 14",
  anvil: "M1 3h14v2L11 8v2l2 2v2H4v-2l2-2V8C3 8 1 6 1 3z",
};

export type IconName = keyof typeof STROKES;

/** Decoration only: words must say the same. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}

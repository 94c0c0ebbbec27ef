// Pans and zooms the drawing, by pointer or by keyboard.
import type { Point } from "@dagrejs/dagre";
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { BOX, type Drawing } from "./layout";

const MARGIN = 14;
const PAN_STEP = 80;
const ZOOM_STEP = 1.3;
/** Below this scale a statement cannot be read. */
const LEGIBLE = 0.65;

/** It keeps the whole drawing in sight until the reader moves it, and from then on keeps their place. */
export class Camera {
  readonly #zoom = zoom<HTMLElement, unknown>().scaleExtent([0.02, 2]).clickDistance(4);
  readonly #frame;
  readonly #resizes = new ResizeObserver(() => {
    if (!this.#isMoved) this.#fit(LEGIBLE);
    this.reveal(this.#revealed);
  });
  #drawing?: Drawing;
  #isMoved = false;
  /** It stays in sight when the frame shrinks, as it does for the panel. */
  #revealed = "";

  constructor(
    readonly frame: HTMLElement,
    sheet: HTMLElement,
  ) {
    this.#zoom.on("zoom", ({ transform: { x, y, k }, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
      sheet.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
      if (sourceEvent) this.#isMoved = true;
    });
    this.#frame = select(frame).call(this.#zoom);
    this.#resizes.observe(frame);
  }

  close(): void {
    this.#resizes.disconnect();
  }

  /** Takes a new drawing. The box nearest the middle stays where it is on the screen. */
  show(drawing: Drawing): void {
    const before = this.#drawing;
    this.#drawing = drawing;
    if (!before || !this.#isMoved) {
      this.#fit(LEGIBLE);
      return;
    }
    const [x, y] = zoomTransform(this.frame).invert([this.frame.clientWidth / 2, this.frame.clientHeight / 2]);
    const distance = (box: Point) => Math.hypot(box.x + BOX.width / 2 - x, box.y + BOX.height / 2 - y);
    for (const [id, was] of [...before.boxes].sort(([, a], [, b]) => distance(a) - distance(b))) {
      const now = drawing.boxes.get(id);
      if (!now) continue;
      this.#zoom.translateBy(this.#frame, was.x - now.x, was.y - now.y);
      return;
    }
  }

  /** Brings a belief's box to the middle, unless all of it is in sight. */
  reveal(id: string): void {
    this.#revealed = id;
    const box = this.#drawing?.boxes.get(id);
    if (!box) return;
    const view = zoomTransform(this.frame);
    const [left, top] = view.apply([box.x, box.y]);
    const [right, bottom] = view.apply([box.x + BOX.width, box.y + BOX.height]);
    if (left >= 0 && top >= 0 && right <= this.frame.clientWidth && bottom <= this.frame.clientHeight) return;
    this.#isMoved = true;
    this.#zoom.translateTo(this.#frame, box.x + BOX.width / 2, box.y + BOX.height / 2);
  }

  /** Does what a key stands for, and says whether it stands for anything. */
  press(key: string): boolean {
    const step = PAN_STEP / zoomTransform(this.frame).k;
    const move = {
      "+": () => this.#zoom.scaleBy(this.#frame, ZOOM_STEP),
      "-": () => this.#zoom.scaleBy(this.#frame, 1 / ZOOM_STEP),
      "0": () => this.#fit(0),
      ArrowLeft: () => this.#zoom.translateBy(this.#frame, step, 0),
      ArrowRight: () => this.#zoom.translateBy(this.#frame, -step, 0),
      ArrowUp: () => this.#zoom.translateBy(this.#frame, 0, step),
      ArrowDown: () => this.#zoom.translateBy(this.#frame, 0, -step),
    }[key];
    if (!move) return false;
    move();
    this.#isMoved = true;
    return true;
  }

  /** Shows as much as fits at no less than this scale, from the top left. */
  #fit(leastScale: number): void {
    if (!this.#drawing) return;
    const { width, height } = this.#drawing;
    const { clientWidth, clientHeight } = this.frame;
    const fitting = Math.min(1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
    const scale = Math.max(leastScale, fitting);
    const offset = (room: number, size: number) => Math.max(MARGIN, (room - scale * size) / 2);
    const view = zoomIdentity.translate(offset(clientWidth, width), offset(clientHeight, height)).scale(scale);
    this.#zoom.transform(this.#frame, view);
  }
}

// The panel beside the view, which holds the selected belief or contradiction.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { addressWith, route } from "../data/route";
import { Icon } from "../parts/icon";
import { BeliefPanel } from "./belief-panel";
import { ContradictionPanel } from "./contradiction-panel";

/** Takes the focus whenever its title changes, and hands it back when it closes, which Escape does too. */
function Frame({ title, children }: { title: string; children: ComponentChildren }) {
  const frame = useRef<HTMLElement>(null);
  const opener = useRef<Element | null>(null);
  const closed = () => addressWith({ belief: "", contradiction: "" });

  useLayoutEffect(() => {
    const { activeElement } = document;
    if (activeElement !== document.body && !frame.current?.contains(activeElement)) opener.current = activeElement;
    frame.current?.focus({ preventScroll: true });
    frame.current?.scrollTo(0, 0);
  }, [title]);

  useLayoutEffect(() => {
    const closeOnEscape = ({ key }: KeyboardEvent) => {
      if (key === "Escape" && !document.querySelector("dialog[open]")) location.hash = closed();
    };
    addEventListener("keydown", closeOnEscape);
    return () => {
      removeEventListener("keydown", closeOnEscape);
      // On a narrow screen the opener is hidden until the panel has gone.
      queueMicrotask(() => (opener.current as HTMLElement | null)?.focus({ preventScroll: true }));
    };
  }, []);

  return (
    <section class="panel stack" aria-label={title} tabIndex={-1} ref={frame}>
      <div class="panel-title">
        <h2>{title}</h2>
        <a class="button quiet" href={closed()} aria-label="Close">
          <Icon name="cross" />
        </a>
      </div>
      {children}
    </section>
  );
}

export function Panel() {
  const { belief, contradiction } = route.value;
  if (!belief && !contradiction) return null;
  return (
    <Frame title={belief ? `Belief ${belief}` : `Contradiction ${contradiction}`}>
      {belief ? (
        <BeliefPanel key={belief} id={belief} />
      ) : (
        <ContradictionPanel key={contradiction} id={contradiction} />
      )}
    </Frame>
  );
}

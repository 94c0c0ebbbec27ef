import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Mark } from "./badge";
import { Icon } from "./icon";
import { number } from "./words";

interface Props {
  title: string;
  mark?: Mark;
  count?: number;
  /** Its place among the page's headings. */
  level?: 2 | 3;
  children: ComponentChildren;
}

export function Section({ title, mark, count, level = 2, children }: Props) {
  const id = useId();
  const Heading = `h${level}` as const;
  return (
    <section class="section" aria-labelledby={id}>
      <Heading class={mark?.tone}>
        {mark && <Icon name={mark.icon} />}
        <span id={id}>{title}</span>
        {count !== undefined && <span class="count">{number(count)}</span>}
      </Heading>
      {children}
    </section>
  );
}

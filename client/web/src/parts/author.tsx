import { capitalised } from "./words";

const HUES = 8;
const hues = new Map<string, number>();

/** The hue that follows from the name or, if another author has that, the next that is free. */
function hueOf(name: string): number {
  const known = hues.get(name);
  if (known !== undefined) return known;
  const hash = [...name].reduce((sum, letter) => (31 * sum + (letter.codePointAt(0) ?? 0)) % 9973, 0);
  // Steps of three reach every hue, and never go to a neighbour.
  const choices = Array.from({ length: HUES }, (_, step) => 20 + (((hash + 3 * step) % HUES) * 360) / HUES);
  const taken = new Set(hues.values());
  const hue = choices.find((choice) => !taken.has(choice)) ?? (choices[0] as number);
  hues.set(name, hue);
  return hue;
}

/** An author's first two letters, in their colour. Decoration only. */
export function Avatar({ name }: { name: string }) {
  const initials = capitalised([...name].slice(0, 2).join("")) || "?";
  return <span class="avatar" style={{ "--hue": hueOf(name) }} data-initials={initials} aria-hidden="true" />;
}

export function Author({ name }: { name: string }) {
  return (
    <span class="author">
      <Avatar name={name} />
      <bdi>{name || "anonymous"}</bdi>
    </span>
  );
}

export function Authors({ names, most }: { names: string[]; most: number }) {
  return (
    <>
      {names.slice(0, most).map((name) => (
        <Author key={name} name={name} />
      ))}
      {names.length > most && <span title={names.slice(most).join(", ")}>and {names.length - most} more</span>}
    </>
  );
}

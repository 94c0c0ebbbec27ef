const HUES = 8;

/** An author's initial, in a colour that follows from the name. Decoration only. */
export function Avatar({ name }: { name: string }) {
  const letters = [...name];
  const hash = letters.reduce((sum, letter) => (31 * sum + (letter.codePointAt(0) ?? 0)) % 9973, 0);
  const hue = 20 + ((hash % HUES) * 360) / HUES;
  return <span class="avatar" style={{ "--hue": hue }} data-initial={letters[0] ?? "?"} aria-hidden="true" />;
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

/** An enum's value in words: `nameOf(Pattern, 2)` is "transitive failure". */
export function nameOf(names: Record<number, string>, value: number): string {
  return (names[value] ?? "unknown").toLowerCase().replaceAll("_", " ");
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const number = (count: number) => count.toLocaleString("en");

export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share: number) => `${Math.round(100 * share)}%`;

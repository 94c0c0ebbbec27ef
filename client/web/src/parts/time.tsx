import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { signal } from "@preact/signals";

const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, 20_000);

const inFull = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const asDay = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

function ago(date: Date): string {
  const minutes = Math.floor((now.value - date.getTime()) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : asDay.format(date);
}

export function Time({ time }: { time: Timestamp | undefined }) {
  if (!time) return null;
  const date = timestampDate(time);
  return (
    <time dateTime={date.toISOString()} title={inFull.format(date)}>
      {ago(date)}
    </time>
  );
}

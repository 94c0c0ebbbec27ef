// Reads that keep themselves up to date.
import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isAway } from "./api";
import { changes } from "./live";
import { pause } from "./pause";

const LEAST_REST_MS = 100;
const PAGE_SIZE = 50;
const MOST_PUSHED_DOWN = 500;

type Method<Request, Response> = (request: Request, options: CallOptions) => Promise<Response>;

/** Neither is set until the first answer. */
export interface Query<Data> {
  data?: Data;
  error?: ConnectError;
}

/**
 * Reads now, whenever the request changes, and after each commit. The last answer stays until the next one comes, and
 * while the daemon is away. Under a flood of commits one read runs at a time, and rests for as long as it took.
 */
export function useQuery<Request extends object, Response>(
  method: Method<Request, Response>,
  request: NoInfer<Request>,
): Query<Response> {
  const [query, setQuery] = useState<Query<Response>>({});
  const key = JSON.stringify(request, (_, value) => (typeof value === "bigint" ? String(value) : value));

  useLayoutEffect(() => {
    const stop = new AbortController();
    const isOfThePast = "atRevision" in request && Boolean(request.atRevision);
    let state: "idle" | "reading" | "final" = "idle";

    async function refresh() {
      if (state !== "idle") return;
      state = "reading";
      for (let seen = -1; seen !== changes.peek() && !stop.signal.aborted && state === "reading"; ) {
        seen = changes.peek();
        const start = performance.now();
        try {
          const data = await method(request, { signal: stop.signal });
          if (!stop.signal.aborted) setQuery({ data });
          if (isOfThePast) state = "final";
        } catch (reason) {
          const error = ConnectError.from(reason);
          const isPassing = isAway(error) || error.code === Code.Unauthenticated;
          if (!stop.signal.aborted) setQuery(({ data }) => ({ error, data: isPassing ? data : undefined }));
        }
        await pause(Math.max(LEAST_REST_MS, performance.now() - start));
      }
      if (state === "reading") state = "idle";
    }

    const unsubscribe = changes.subscribe(refresh);
    return () => {
      unsubscribe();
      stop.abort();
    };
  }, [key]);

  return query;
}

export interface List<Item> {
  items: Item[];
  total?: number;
  /** Set when some are left out. */
  showMore?: () => void;
}

/**
 * The head of a list, kept up to date. For a reader who has scrolled, it grows as new items come in at the top, so that
 * those on the screen are not pushed off its end.
 */
export function useList<Request extends object, Page extends { nextPageToken: string; total?: number }, Item>(
  method: Method<Request, Page>,
  request: NoInfer<Request>,
  itemsOf: (page: Page) => Item[],
  keyOf: (item: Item) => string,
): Query<List<Item>> {
  const [wanted, setWanted] = useState(PAGE_SIZE);
  const lastShown = useRef<string | undefined>(undefined);

  async function read(_: object, options: CallOptions): Promise<List<Item>> {
    const kept = scrollY > 0 ? lastShown.current : undefined;
    const found = new Map<string, Item>();
    const isShort = () => found.size < (kept && !found.has(kept) ? wanted + MOST_PUSHED_DOWN : wanted);
    let page: Page | undefined;
    do {
      page = await method(
        { ...request, pageSize: page ? 4 * wanted : wanted, pageToken: page?.nextPageToken },
        options,
      );
      for (const item of itemsOf(page)) found.set(keyOf(item), item);
    } while (page.nextPageToken && isShort());

    const keys = [...found.keys()];
    const count = Math.min(found.size, Math.max(wanted, keys.indexOf(kept ?? "") + 1));
    lastShown.current = keys[count - 1];
    return {
      items: [...found.values()].slice(0, count),
      total: page.total,
      showMore: page.nextPageToken || count < found.size ? () => setWanted(count + PAGE_SIZE) : undefined,
    };
  }

  return useQuery(read, { ...request, wanted });
}

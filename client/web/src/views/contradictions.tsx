import { contradictions } from "../data/api";
import { useList } from "../data/query";
import { addressWith, route, scope } from "../data/route";
import { ContradictionCards } from "../parts/contradiction";
import { Empty, Loaded, More } from "../parts/states";

export function Contradictions() {
  const includeClosed = Boolean(route.value.closed);
  const query = useList(
    contradictions.listContradictions,
    { ...scope.value, includeClosed },
    (page) => page.contradictions,
    (contradiction) => contradiction.id,
  );
  return (
    <div class="stack">
      <nav class="chips" aria-label="Which contradictions">
        <a href={addressWith({ closed: "" })} aria-current={!includeClosed}>
          Open
        </a>
        <a href={addressWith({ closed: "1" })} aria-current={includeClosed}>
          Open and closed
        </a>
      </nav>
      <Loaded query={query}>
        {(list) =>
          list.items.length > 0 ? (
            <div>
              <ContradictionCards contradictions={list.items} />
              <More list={list} />
            </div>
          ) : (
            <Empty title={includeClosed ? "No contradictions" : "No open contradictions"}>
              Forge finds conflicts between written claims, but seldom in prose. If you see one, select the belief that
              is wrong and settle it.
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

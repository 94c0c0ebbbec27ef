// Every belief of the session: the latest, those of a kind or an author, or those that match some words.
import { BeliefKind, findBeliefs, type GetSessionStatusResponse, KINDS } from "../data/api";
import { useList } from "../data/query";
import { adjust, route, scope } from "../data/route";
import { BeliefCards, keyOfBelief } from "../parts/belief";
import { SearchBox } from "../parts/search-box";
import { Empty, Loaded, More } from "../parts/states";
import { nameOf } from "../parts/words";

function Filter(props: { option: "kind" | "author"; label: string; all: string; choices: string[] }) {
  return (
    <select
      aria-label={props.label}
      value={route.value[props.option]}
      onChange={({ currentTarget }) => adjust({ [props.option]: currentTarget.value })}
    >
      <option value="">{props.all}</option>
      {props.choices.map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </select>
  );
}

const kindName = (kind: BeliefKind) => nameOf(BeliefKind, kind);

export function Beliefs({ status }: { status: GetSessionStatusResponse }) {
  const { q, kind, author } = route.value;
  const words = q.trim();
  const kinds = KINDS.filter((known) => kindName(known) === kind);
  const filters = { ...scope.value, query: words, kinds, author };
  const query = useList(findBeliefs, filters, (page) => page.beliefs, keyOfBelief);
  return (
    <div class="stack">
      <div class="actions">
        <SearchBox label="Search this session" query={q} onSearch={(q) => adjust({ q })} />
        {!words && (
          <>
            <Filter option="kind" label="Kind" all="All kinds" choices={KINDS.map(kindName)} />
            <Filter option="author" label="Author" all="All authors" choices={status.session?.authors ?? []} />
          </>
        )}
      </div>
      <Loaded query={query}>
        {(list) =>
          list.items.length > 0 ? (
            <div class="rows">
              <BeliefCards beliefs={list.items} />
              <More list={list} />
            </div>
          ) : (
            <Empty title="No belief matches">Try other words or filters, or record the belief that is missing.</Empty>
          )
        }
      </Loaded>
    </div>
  );
}

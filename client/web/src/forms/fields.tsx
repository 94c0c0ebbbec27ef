import type { CallOptions } from "@connectrpc/connect";
import { useState } from "preact/hooks";
import { type Belief, beliefs, findBeliefs, stands } from "../data/api";
import { useQuery } from "../data/query";
import { sessionName } from "../data/route";
import { SearchBox } from "../parts/search-box";

export function TextField({ name, label, required }: { name: string; label: string; required?: boolean }) {
  return (
    <label class="field">
      {required ? label : `${label} (optional)`}
      <textarea name={name} dir="auto" rows={2} required={required} />
    </label>
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  /** Each value with its label. The first is chosen to begin with. */
  options: [string, string][];
  onChoose?: (value: string) => void;
}

export function Choice({ name, label, options, onChoose }: ChoiceProps) {
  return (
    <fieldset>
      <legend>{label}</legend>
      {options.map(([value, text], index) => (
        <label key={value} class="option">
          <input
            type="radio"
            name={name}
            value={value}
            defaultChecked={index === 0}
            onChange={() => onChoose?.(value)}
          />
          <span class="statement">{text}</span>
        </label>
      ))}
    </fieldset>
  );
}

/** The belief whose id is the query, if there is one, and then those that match it. */
async function findCandidates(request: { session: string; query: string }, options: CallOptions): Promise<Belief[]> {
  const [byId, byWords] = await Promise.all([
    request.query ? beliefs.getBelief({ ...request, beliefId: request.query }, options).catch(() => {}) : undefined,
    findBeliefs(request, options),
  ]);
  return [byId?.belief ?? [], byWords.beliefs].flat().filter(stands);
}

interface PickerProps {
  name: string;
  label: string;
  required?: boolean;
  initial?: Belief;
  /** The id of a belief not to offer. */
  except?: string;
}

/** Chooses one standing belief, from among the latest or by a search. */
export function BeliefPicker({ name, label, required, initial, except }: PickerProps) {
  const [words, setWords] = useState("");
  const [chosen, setChosen] = useState(initial);
  const { data: found = [] } = useQuery(findCandidates, { session: sessionName.value, query: words.trim() });
  // The chosen one stays on offer, whatever is searched for or written meanwhile.
  const offered = new Map([...found, ...(chosen ? [chosen] : [])].map((belief) => [belief.id, belief]));
  offered.delete(except ?? "");
  return (
    <fieldset class="picker">
      <legend>{required ? label : `${label} (optional)`}</legend>
      <select
        name={name}
        aria-label={label}
        required={required}
        value={chosen?.id ?? ""}
        onChange={({ currentTarget }) => setChosen(offered.get(currentTarget.value))}
      >
        <option value="">{words ? `Choose among the matches (${offered.size})` : "Choose among the latest"}</option>
        {[...offered.values()].map(({ id, statement }) => (
          <option key={id} value={id}>
            {id}: {statement.slice(0, 100)}
          </option>
        ))}
      </select>
      <SearchBox label="Words or id" query={words} onSearch={setWords} />
    </fieldset>
  );
}

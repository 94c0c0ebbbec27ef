import { useLayoutEffect, useState } from "preact/hooks";
import { useDebounced } from "./debounce";
import { Icon } from "./icon";

/** Calls `onSearch` when the typing pauses. */
export function SearchBox(props: { label: string; query: string; onSearch: (query: string) => void }) {
  const [typed, setTyped] = useState(props.query);
  useLayoutEffect(() => setTyped(props.query), [props.query]);
  const searchSoon = useDebounced(props.onSearch, 150);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        value={typed}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          searchSoon(currentTarget.value);
        }}
        // In a form, Enter would submit it.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
    </label>
  );
}

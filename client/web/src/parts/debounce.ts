import { useEffect, useRef } from "preact/hooks";

/** A function that calls `act` once it has itself been left alone for a while. */
export function useDebounced<Value>(act: (value: Value) => void, milliseconds: number): (value: Value) => void {
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);
  return (value) => {
    clearTimeout(timer.current);
    timer.current = setTimeout(act, milliseconds, value);
  };
}

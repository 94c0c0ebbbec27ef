import type { TargetedSubmitEvent } from "preact";
import { token } from "../data/identity";

function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
  event.preventDefault();
  token.value = String(new FormData(event.currentTarget).get("token")).trim();
}

export function TokenForm() {
  return (
    <form class="token-form" aria-labelledby="token-title" onSubmit={submit}>
      <h1 id="token-title" aria-live="polite">
        {token.value ? "The daemon does not know this token" : "This daemon needs a token"}
      </h1>
      <p>
        For your private daemon, run <code>forge-client ui</code>, which gives a new link. For a shared one, ask whoever
        runs it for a token.
      </p>
      <label class="field">
        Token
        <input name="token" type="password" autocomplete="off" required />
      </label>
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}

// What every write shares: its dialog, its author, a safe retry, and the receipt.
import { ConnectError } from "@connectrpc/connect";
import { signal } from "@preact/signals";
import type { ComponentChildren, TargetedSubmitEvent, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Analysis, isAway, type Outcome } from "../data/api";
import { ownName } from "../data/identity";
import { access, changes } from "../data/live";
import { sessionName } from "../data/route";
import { Statement } from "../parts/belief";
import { Icon } from "../parts/icon";
import { capitalised } from "../parts/words";

/** Kept apart from its button, so that a live update which removes the button does not lose what was typed. */
const openForm = signal<VNode | undefined>(undefined);

/** What the last write did. */
export const receipt = signal<{ title: string; notes: string[] } | undefined>(undefined);

// A form that outlived its session's view would write to another.
sessionName.subscribe(() => {
  openForm.value = undefined;
  receipt.value = undefined;
});

export const OpenForm = () => openForm.value ?? null;

export function FormButton({
  form,
  primary,
  children,
}: {
  form: VNode;
  primary?: boolean;
  children: ComponentChildren;
}) {
  const open = () => {
    openForm.value = form;
    receipt.value = undefined;
  };
  return (
    <button type="button" class={primary ? "primary" : undefined} onClick={open}>
      {children}
    </button>
  );
}

export function Receipt() {
  const dismiss = () => {
    receipt.value = undefined;
  };
  return (
    <div role="status" aria-label="Receipt">
      {receipt.value && (
        <div class="receipt">
          <div>
            <strong>{receipt.value.title}</strong>
            {receipt.value.notes.map((note) => (
              <Statement key={note} text={note} />
            ))}
          </div>
          <button type="button" class="quiet" aria-label="Dismiss" onClick={dismiss}>
            <Icon name="cross" />
          </button>
        </div>
      )}
    </div>
  );
}

export function explain(error: unknown): string {
  return isAway(error)
    ? "The daemon did not answer. Try again when it is back; nothing will be done twice."
    : capitalised(ConnectError.from(error).rawMessage);
}

interface Reply {
  outcome?: Outcome;
  analysis?: Analysis;
}

function notesOn({ outcome, analysis }: Reply): string[] {
  return [
    ...(outcome?.opened.map(({ id, description }) => `Opened ${id}: ${description}`) ?? []),
    ...(outcome?.settled.map(({ text }) => text) ?? []),
    ...(outcome?.advice ?? []),
    ...(analysis?.hints ?? []),
  ];
}

interface Props {
  title: string;
  /** The text of the belief or the contradiction that it acts on. */
  subject?: string;
  verb: string;
  /** The receipt's title. */
  done: string;
  write: (
    target: { session: string; options: { author: string; requestId: string } },
    field: (name: string) => string,
  ) => Promise<Reply>;
  children: ComponentChildren;
}

/** A modal form. It stays open, with the daemon's reason, if the write fails. */
export function WriteForm({ title, subject, verb, done, write, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const attempt = useRef({ content: "", requestId: "" });
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useState("");
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isBusy) return;
    const fields = new FormData(event.currentTarget);
    const field = (name: string) => String(fields.get(name) ?? "").trim();
    // The same content keeps its request id, so a retry cannot write twice. randomUUID would need HTTPS.
    const content = JSON.stringify([...fields]);
    if (content !== attempt.current.content) {
      attempt.current = { content, requestId: `page-${crypto.getRandomValues(new Uint32Array(4)).join("-")}` };
    }
    if (fields.has("author")) ownName.value = field("author");
    setBusy(true);
    try {
      const options = { author: field("author"), requestId: attempt.current.requestId };
      const reply = await write({ session: sessionName.value, options }, field);
      receipt.value = {
        title: reply.outcome?.changed ? done : "Nothing changed: it was so already",
        notes: notesOn(reply),
      };
      changes.value++;
      dialog.current?.close();
    } catch (error) {
      setFailure(explain(error));
      setBusy(false);
    }
  }

  const forget = () => {
    openForm.value = undefined;
  };

  return (
    <dialog ref={dialog} aria-labelledby="form-title" onClose={forget}>
      <form onSubmit={submit}>
        <h2 id="form-title">{title}</h2>
        {subject && (
          <p class="evidence">
            <Statement text={subject} />
          </p>
        )}
        {children}
        {!access.value?.author && (
          <label class="field">
            Your name
            <input name="author" defaultValue={ownName.peek()} required pattern=".*\S.*" />
          </label>
        )}
        {failure && (
          <p class="failure bad" role="alert">
            <Icon name="alarm" />
            {failure}
          </p>
        )}
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class="primary" aria-disabled={isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

// Who is using the page. All tabs share it, through the browser's storage.
import { signal } from "@preact/signals";

/** The bearer token, or the private daemon's secret. */
export const token = signal("");

/** The name under which the person writes, unless the token has an author. */
export const ownName = signal("");

const stored = { "forge.token": token, "forge.name": ownName };

/** Keeps the signals and the storage in step, so that a tab picks up the new secret that another was given. */
export function followIdentity(): void {
  try {
    for (const [key, setting] of Object.entries(stored)) {
      const load = () => {
        setting.value = localStorage.getItem(key) ?? "";
      };
      load();
      setting.subscribe((value) => localStorage.setItem(key, value));
      addEventListener("storage", load);
    }
  } catch {
    // The browser forbids storage, so the identity lasts as long as the tab.
  }
}

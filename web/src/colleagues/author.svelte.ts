import { asker } from "../api/client";
import { project } from "../state/project.svelte";

const NAME = "anyshot-name";
const TAB = "anyshot-tab";

/** Who is at work in this tab. The browser remembers the name, and the server has a default. */
class Author {
  /** Null until the user has typed one. */
  given = $state(localStorage.getItem(NAME));
  name = $derived(this.given ?? project.whole.by);

  constructor() {
    asker.name = this.given ?? "";
    // The id is in storage only between two loads. So a reload keeps it, and a copy of the tab,
    // which starts with a copy of that storage, makes its own.
    asker.tab = sessionStorage.getItem(TAB) ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
    sessionStorage.removeItem(TAB);
    addEventListener("pagehide", () => sessionStorage.setItem(TAB, asker.tab));
    addEventListener("pageshow", () => sessionStorage.removeItem(TAB));
  }

  rename(name: string) {
    localStorage.setItem(NAME, (asker.name = this.given = name));
  }
}

export const author = new Author();

/** A name as the server would keep it, or "" if nothing is left of it. */
export const tidied = (typed: string) =>
  typed
    .replace(/\s+/g, " ")
    .replace(/[\p{Cc}\p{Cs}\u200b\u2060\u00ad]/gu, "")
    .trim();

export const MAX_NAME = 80;

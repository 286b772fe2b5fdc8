/* eslint-disable svelte/prefer-svelte-reactivity -- a set is replaced, and never changed */
import { untrack } from "svelte";
import { api, AT_ONCE } from "../api/client";
import { whenRenumbered } from "../state/project.svelte";
import { query } from "../state/query.svelte";
import { moveRows } from "../state/rows";

const RENEW_MS = 30_000;
/** A tab that nobody has touched for this long lets its samples go. */
const IDLE_MS = 10 * 60_000;
const RETRY_MS = 3_000;

/** Keep this tab's samples from others while it is in use. Call this as the page is set up. */
export function keepHandOut() {
  let used = Date.now();
  const touch = () => (used = Date.now());
  const ignore = () => {};
  const release = () =>
    api.DELETE("/api/hand-outs/tab", { keepalive: true, ...AT_ONCE }).catch(ignore);

  function renew() {
    if (Date.now() - used < IDLE_MS) api.POST("/api/hand-outs/tab", AT_ONCE).catch(ignore);
  }

  $effect(() => {
    const timer = setInterval(renew, RENEW_MS);
    const stop = new AbortController();
    const options = { signal: stop.signal, capture: true };
    addEventListener("pagehide", release, options);
    for (const type of ["keydown", "pointerdown"]) addEventListener(type, touch, options);
    return () => (clearInterval(timer), stop.abort());
  });
}

/**
 * A colleague who leaves makes no edit, so a view that has run out asks again now and then.
 * Call this while a component is being set up.
 */
export function keepAsking(hasRunOut: () => boolean, ask: () => void) {
  const out = $derived(hasRunOut());
  $effect(() => {
    if (!out) return;
    const timer = setInterval(ask, RETRY_MS);
    return () => clearInterval(timer);
  });
}

/** For a view that chooses its own samples: holds them, and learns which are others'. */
export class Hold {
  /** It only grows while the view has samples, so that none comes back under the user's hand. */
  taken = $state.raw<ReadonlySet<number>>(new Set());
  /** Whether the server has answered yet. */
  known = $state(false);

  /** Call this while a component is being set up. */
  constructor(rows: () => number[], { audit = false } = {}) {
    const wanted = $derived(JSON.stringify(rows()));
    const others = query(
      () =>
        api.PUT("/api/hand-outs/tab", { body: { rows: JSON.parse(wanted), audit }, ...AT_ONCE }),
      { eager: true },
    );

    $effect(() => {
      const { current, error } = others;
      if (current || error) this.known = true;
      if (!current) return;
      untrack(
        () => (this.taken = new Set(wanted === "[]" ? current : [...this.taken, ...current])),
      );
    });
    keepAsking(() => wanted === "[]" && this.taken.size > 0, others.refresh);

    whenRenumbered((move) => (this.taken = new Set(moveRows(this.taken, move))));
  }
}

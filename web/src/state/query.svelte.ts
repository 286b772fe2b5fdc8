import { untrack } from "svelte";
import { api, AT_ONCE, type Answer, type ApiError } from "../api/client";
import { project, whenRenumbered } from "./project.svelte";
import { moveSamples, type Move } from "./rows";

export interface Query<T> {
  /** The latest answer, which stays while a newer one is on its way. */
  readonly current: T | undefined;
  /** `current` knows of every edit up to this one. */
  readonly revision: number;
  /** Whether a newer answer is on its way, or will be once the pool has been predicted. */
  readonly loading: boolean;
  /** The server's words, if the latest request failed. */
  readonly error: string | undefined;
  refresh(): void;
}

interface Options<T> {
  /** False for an answer that edits do not change. */
  everyRevision?: boolean;
  /**
   * True for an answer that needs no pass over the whole pool. It is fetched as soon as an edit is
   * fitted, and is shown although a newer one is already wanted.
   */
  eager?: boolean;
  /** True to keep the renumbered answer, and not fetch one that knows of the new samples. */
  lasting?: boolean;
  /** Carries the answer over when the rows are numbered anew. Without it, the answer is dropped. */
  renumber?: NoInfer<(answer: T, move: Move) => T | undefined>;
}

/** The `renumber` of an answer that holds no rows of samples. */
export const rowless = <T>(answer: T) => answer;

/**
 * An answer that is fetched again when state that `request` reads changes, when the predictions
 * have caught up with an edit, and when more samples have been encoded. `request` may return
 * nothing, to ask for nothing.
 *
 * One request is out at a time: the server cannot drop work that it has begun.
 * Call this while a component is being set up.
 */
export function query<T>(
  request: () => Answer<T> | undefined | false,
  { everyRevision = true, eager, lasting, renumber }: Options<T> = {},
): Query<T> {
  let current = $state.raw<T>();
  let revision = $state(0);
  let error = $state<string>();
  let loading = $state(false);
  let turn = $state(0);
  let busy = false;
  let outdated = false;
  const connected = $derived(!project.lost);

  whenRenumbered((move) => (current = current && renumber?.(current, move)));

  $effect(() => {
    void [turn, lasting || project.samples];
    if (everyRevision) void (eager ? project.fitted : project.predicted);
    if (!connected) return;
    if (busy) return void (outdated = true);
    const answer = request();
    loading = busy = Boolean(answer);
    if (answer) void receive(answer);
    else current = error = undefined;
  });

  async function receive(answer: Answer<T>) {
    const [asked, samples] = untrack(() => [project.fitted, project.samples] as const);
    const [data, failure] = await answer.then(
      ({ data }) => [data, undefined] as const,
      (reason: ApiError) => [undefined, reason] as const,
    );
    // A conflict can mean that the rows were numbered anew, and then this is asked again.
    if (failure?.status === 409) await project.sync();
    // The answer may name a class that the overview is still to bring, and that may outdate it.
    await project.overviewLoaded();
    busy = false;
    const usable = samples === project.samples && !failure;
    if (usable && (eager || !outdated)) [current, revision] = [data, asked];
    if (outdated || samples !== project.samples) {
      outdated = false;
      turn++;
      return;
    }
    [error, loading] = [failure?.message, false];
  }

  return {
    get current() {
      return current;
    },
    get revision() {
      return revision;
    },
    get loading() {
      const due = everyRevision && !eager && project.predicted < project.fitted;
      return loading || (due && current !== undefined);
    },
    get error() {
      return error;
    },
    refresh: () => void turn++,
  };
}

/** The samples at these rows. A new list of the same rows is no reason to fetch them again. */
export function querySamples(rows: () => number[], options?: { everyRevision: boolean }) {
  const key = $derived(JSON.stringify(rows()));
  return query(
    () => key !== "[]" && api.POST("/api/samples", { body: { rows: JSON.parse(key) }, ...AT_ONCE }),
    { ...options, eager: true, renumber: moveSamples },
  );
}

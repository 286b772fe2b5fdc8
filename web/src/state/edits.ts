import { untrack } from "svelte";
import { api, ApiError, AT_ONCE, body, type Answer } from "../api/client";
import type { Labels, Outcome } from "../api/schema";
import { consent, Declined } from "../colleagues/consent.svelte";
import { plural } from "../ui/format";
import { classesIn } from "../ui/labelSets";
import { bulk } from "./bulk.svelte";
import { noteEdit } from "./clicks";
import { project } from "./project.svelte";
import { moveBetween, moveRows } from "./rows";
import { toasts } from "./toasts.svelte";

const RENUMBERED = "The project’s samples have changed since. Please try that again.";

let last: Promise<unknown> = Promise.resolve();
let announced: Outcome | undefined;

export interface EditOptions {
  /** False for a kind of edit that cannot change a prediction. */
  teaches?: boolean;
  /** True to have it done once it is saved, while the page still shows the fit before it. */
  atOnce?: boolean;
  /** Is told why it was not saved. */
  onrefusal?: (reason: string) => unknown;
}

// Edits that wait for their turn would be lost with the page, so the browser asks first.
addEventListener("beforeunload", (event) => project.applying && event.preventDefault());

/** A request's answer; or undefined, once the user has been told why there is none. */
export async function attempt<T>(answer: Answer<T>): Promise<T | undefined> {
  try {
    return await body(answer);
  } catch (error) {
    toasts.show({ text: (error as ApiError).message, error: true });
  }
}

/** Bring every view up to date with an edit that the server has saved, and say what it changed. */
export async function announce(
  outcome: Outcome & { notes?: string[] },
  { teaches = true, atOnce }: EditOptions = {},
) {
  const { summary, saved, effect, revision, notes = [] } = outcome;
  const tell = (changed?: number) => {
    const known = teaches && changed !== undefined;
    const detail = known ? `${plural(changed, "prediction")} changed` : undefined;
    toasts.show({ text: summary, detail: notes.join(" ") || detail });
  };
  announced = outcome;
  if (!atOnce) await project.reach(revision, effect !== null);
  if (saved) tell(effect?.changed);
  else toasts.show({ text: "Nothing changed." });
  if (effect) return;
  void project.changedAt(revision).then((changed) => {
    if (saved && teaches && announced === outcome && !toasts.current?.error) tell(changed);
  });
}

function enqueue<T>(work: () => Promise<T>, { onrefusal }: EditOptions = {}) {
  const refuse = (error: Error): undefined => {
    if (error instanceof Declined) return;
    const { message } = error;
    toasts.show({ text: "Not saved.", detail: message, error: true });
    onrefusal?.(message);
  };
  untrack(() => project.applying++);
  const done = last
    .then(work)
    .catch(refuse)
    .finally(() => project.applying--);
  noteEdit(done);
  last = done;
  return done;
}

/** Run `work` once the edits before it are done. Gives undefined, and says why, if it fails. */
export function inTurn<T>(work: () => Promise<T>): Promise<T | undefined> {
  const { samples } = project;
  return enqueue(() => {
    // Any rows that it holds would mean other samples by now.
    if (samples !== project.samples) throw new ApiError(RENUMBERED, 409);
    return work();
  });
}

/** Make an edit in its turn. Gives undefined if it was not saved. */
export function edit(request: () => Answer<Outcome>, { teaches = true } = {}) {
  return inTurn(async () => {
    const outcome = await body(request());
    await announce(outcome, { teaches });
    return outcome;
  });
}

/** Like `edit`, but it follows its samples if the rows are numbered anew before it is saved. */
export function editRows(
  rows: number[],
  request: (rows: number[], init?: typeof AT_ONCE) => Answer<Outcome>,
  options: EditOptions = {},
) {
  const counted = project.sourceRows;

  async function send(): Promise<Outcome> {
    const { samples, sourceRows } = project;
    const moved = moveRows(rows, moveBetween(counted, sourceRows));
    if (moved.length < rows.length) throw new ApiError(RENUMBERED, 409);
    try {
      return await body(request(moved, options.atOnce ? AT_ONCE : undefined));
    } catch (error) {
      await project.sync();
      if (samples === project.samples) throw error;
      return send();
    }
  }

  return enqueue(async () => {
    const outcome = await send();
    await announce(outcome, options);
    return outcome;
  }, options);
}

/** Like `edit`, for a request that holds no rows, and so is not refused when they are renumbered. */
export const editRowless: typeof edit = (request, options) => editRows([], request, options);

const labelling = (labels: Labels["labels"]) => (rows: number[], init?: typeof AT_ONCE) =>
  api.POST("/api/labels", { body: { rows, labels }, ...init });

/**
 * Give rows one class, or one each; null returns a shot to the pool. A new name makes a class.
 * Before one class, or null, overrules decisions about several samples, the user is asked.
 */
export function label(
  rows: number[],
  labels: string | null | (string | null)[],
  options?: EditOptions,
) {
  const save = (some: number[]) => editRows(some, labelling(labels), options);
  if (Array.isArray(labels)) return save(rows);
  return bulk.guard(rows, labels === null ? "unlabel" : { label: labels }, save);
}

/** Give a sample of a multi-label project the classes of a label such as "a|b", and no other. */
export function labelSet(row: number, text: string, options?: EditOptions) {
  return editRows([row], labelling([classesIn(text)]), options);
}

/** Say whether rows of a multi-label project are of some classes. A new name makes a class. */
export function answer(rows: number[], answers: Record<string, boolean>) {
  return editRows(rows, labelling(JSON.stringify(answers)));
}

export function setAside(rows: number[], junk = true, options?: EditOptions) {
  const save = (some: number[]) =>
    editRows(
      some,
      (rows, init) => api.POST("/api/junk", { body: { rows, junk }, ...init }),
      options,
    );
  return junk ? bulk.guard(rows, "junk", save) : save(rows);
}

export function skip(rows: number[], options?: EditOptions) {
  return editRows(rows, (rows, init) => api.POST("/api/skip", { body: { rows }, ...init }), {
    ...options,
    teaches: false,
  });
}

/** The edits that wait were made in the view before, so they are sent first. */
export const viewClass = (id: number | undefined) => enqueue(() => project.view(id));

const undoing = (_: number[], init?: typeof AT_ONCE) =>
  consent.request("Undo that edit", (params) => api.POST("/api/undo", { params, ...init }));

export const undo = () => editRows([], undoing);
export const undoAtOnce = () => editRows([], undoing, { atOnce: true });
export const redo = () =>
  editRowless(() =>
    consent.request("Redo that edit", (params) => api.POST("/api/redo", { params })),
  );
export const restore = (step: number) =>
  editRowless(() =>
    consent.request("Restore anyway", (params) =>
      api.POST("/api/restore", { params, body: { step } }),
    ),
  );

import { group } from "d3-array";
import { api, ApiError, AT_ONCE, body, CLASS_HEADER, numbering, RAW, viewing } from "../api/client";
import type { ClassSummary, Overview, Status } from "../api/schema";
import { moveBetween, type Move, type SourceRows } from "./rows";
import { selection } from "./selection.svelte";

/** The bits of `Predictions.flags`. */
export const SHOT = 1;
export const JUNK = 2;

/** One entry for each sample. A shot's class is its label, and junk has none. */
export interface Predictions {
  /** Places in `project.classes`, or -1. */
  classes: Int32Array;
  confidence: Float32Array;
  flags: Uint8Array;
}

interface Loaded {
  samples: string;
  sourceRows: SourceRows;
  whole: Overview;
  /** The ids of the class that was asked for, and of the one that the rest is about. */
  asked?: number;
  viewed?: number;
  overview: Overview;
  predictions: Predictions;
}

const POLL_MS = { idle: 700, working: 300 };
const NOTICED_MS = 300;

/* eslint-disable svelte/prefer-svelte-reactivity -- these change only together with `#loaded` */
const holdersOfRows = new Set<(move: Move) => unknown>();
/** For each class name that is gone, the name that took its place. */
const successors = new Map<string, string | undefined>();
/* eslint-enable svelte/prefer-svelte-reactivity */

/** The server's state, as of one revision, kept up to date by polling. */
class Project {
  status = $state.raw<Status>();
  /** Why the server is out of reach, while it is. */
  lost = $state.raw<ApiError>();
  #loaded = $state.raw<Loaded>();
  /**
   * The latest revisions known to be saved, to be fitted, and to have every sample predicted.
   * Queries ask for them while the rest is still loading.
   */
  saved = $state(0);
  fitted = $state(0);
  predicted = $state(0);
  /** How many of this page's edits the server is still to answer. */
  applying = $state(0);
  #slow = $state(false);
  #syncing = Promise.resolve();
  #catchingUp?: Promise<void>;
  #awaited: { revision: number; resolve: (changed?: number) => void }[] = [];
  #asked?: number;

  /** Views are mounted only while this holds, so they can rely on everything below. */
  ready = $derived(this.#loaded !== undefined);
  /** Changes when the rows are numbered anew, as they are when more samples have been encoded. */
  samples = $derived(this.#loaded?.samples);
  sourceRows = $derived(this.#loaded?.sourceRows as SourceRows);
  /** The id of the class in view, while a multi-label project is seen as that class and the rest. */
  viewed = $derived(this.#loaded?.viewed);
  /** The project itself. `overview` and all that follows are of the two classes, if one is viewed. */
  whole = $derived(this.#loaded?.whole as Overview);
  overview = $derived(this.#loaded?.overview as Overview);
  predictions = $derived(this.#loaded?.predictions as Predictions);
  revision = $derived(this.overview?.revision);
  /** How many samples are not encoded yet. They have no row, so no view shows them. */
  waiting = $derived(this.overview?.samples - this.overview?.encoded);
  /** Whether the predictions in the page are from before an edit that has been saved. */
  updating = $derived(this.saved > this.overview?.predicted_revision);
  /** Whether it has been `updating` for long enough to be worth telling. */
  lagging = $derived(this.updating && this.#slow);
  classes = $derived(this.overview?.classes ?? []);
  #numbers = $derived(new Map(this.classes.map(({ name }, number) => [name, number])));
  #namesakes = $derived(group(this.classes, ({ spoken }) => spoken));
  /** With fewer than two classes taught, every prediction is certain and none means anything. */
  discerning = $derived(
    this.classes.filter(({ taught_by }) => taught_by.length).length >
      (this.overview?.multilabel ? 0 : 1),
  );

  /** A class's name as plain words, unless those would fit another class too. */
  spoken = (name: string): string => {
    const words = this.classes[this.classNumber(name)]?.spoken;
    return this.#namesakes.get(words)?.length === 1 ? words : name;
  };

  classNumber(name: string): number {
    return this.#numbers.get(name) ?? -1;
  }

  /** What a class is called after any renames and merges; undefined if it was deleted. */
  presentName = (name: string | undefined): string | undefined => {
    while (name !== undefined && !this.#numbers.has(name)) name = successors.get(name);
    return name;
  };

  /** The CSS colour of a class, by name or number; grey for anything else. */
  colour(label: string | number | null | undefined): string {
    const found = this.classes[typeof label === "string" ? this.classNumber(label) : (label ?? -1)];
    return found?.colour ?? "#9aa0aa";
  }

  async follow() {
    for (;;) {
      await this.sync();
      await this.#catchUp();
      const working = !this.ready || this.status?.jobs.length;
      await new Promise((resume) => setTimeout(resume, POLL_MS[working ? "working" : "idle"]));
    }
  }

  /** Ask the server what is new, and catch up with it. */
  sync(): Promise<void> {
    return this.#inTurn(async () => {
      const status = (this.status = await body(api.GET("/api/status")));
      const { samples, saved, revision, predicted, changed } = status;
      const moved = samples !== this.samples || this.#asked !== this.#loaded?.asked;
      if (!moved) this.#learn(saved, revision, predicted);
      if (samples && (moved || this.#trails(revision, predicted))) await this.#load(samples);
      for (const each of this.#awaited.filter(({ revision }) => revision <= predicted)) {
        each.resolve(each.revision === predicted ? changed : undefined);
      }
      this.#awaited = this.#awaited.filter(({ revision }) => revision > predicted);
    });
  }

  /** See a multi-label project as the class with this id and the rest; or else whole. */
  view(id: number | undefined): Promise<void> {
    this.#asked = id;
    return this.sync();
  }

  /** Load a revision that an edit made and fitted, and for which it may have `predicted` all. */
  async reach(revision: number, predicted: boolean): Promise<void> {
    this.#learn(revision, revision, predicted ? revision : 0);
    await this.#inTurn(async () => {
      if (this.#trails(revision, predicted ? revision : 0)) await this.#load(this.samples!);
    });
    if (revision > this.revision) await this.sync();
  }

  /**
   * How many predictions differ at a saved revision from those shown before, once that is known.
   * Undefined if the server goes on to a later revision first.
   */
  changedAt(revision: number): Promise<number | undefined> {
    this.#learn(revision, 0, 0);
    const known = new Promise<number | undefined>((resolve) => {
      this.#awaited.push({ revision, resolve });
    });
    void this.#catchUp();
    return known;
  }

  /** Resolves once the overview is of the newest fit, or cannot be. */
  async overviewLoaded() {
    if (this.fitted > this.revision) await this.#syncing;
  }

  /** Follow the server stage by stage, rather than by polling, until it has nothing left to do. */
  #catchUp(): Promise<void> {
    const work = async () => {
      const timer = setTimeout(() => (this.#slow = true), NOTICED_MS);
      while (this.updating && !this.lost && !this.status?.failure) {
        await api.POST("/api/catch-up").catch(() => {});
        await this.sync();
      }
      clearTimeout(timer);
      this.#slow = this.updating;
    };
    return (this.#catchingUp ??= work().finally(() => (this.#catchingUp = undefined)));
  }

  #learn(saved: number, fitted: number, predicted: number) {
    this.saved = Math.max(this.saved, saved);
    this.fitted = Math.max(this.fitted, fitted);
    this.predicted = Math.max(this.predicted, predicted);
  }

  #trails(fitted: number, predicted: number): boolean {
    return fitted > this.revision || predicted > this.overview.predicted_revision;
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    return (this.#syncing = this.#syncing.then(work).then(
      () => void (this.lost = undefined),
      // A conflict means that the samples changed meanwhile, which the next poll sees.
      (error: ApiError) => void (error.status !== 409 && (this.lost = error)),
    ));
  }

  async #load(samples: string): Promise<void> {
    const [before, asked] = [this.#loaded, this.#asked];
    const headers = { ...AT_ONCE.headers, "X-Anyshot-Samples": samples, [CLASS_HEADER]: "" };
    const project =
      asked === undefined ? undefined : await body(api.GET("/api/overview", { headers }));
    const viewed = project?.multilabel
      ? project.classes.find(({ id }) => id === asked)?.id
      : undefined;
    headers[CLASS_HEADER] = String(viewed ?? "");
    const [overview, { data, response }, sourceRows] = await Promise.all([
      body(api.GET("/api/overview", { headers })),
      api.GET("/api/predictions", { headers, ...RAW }),
      before?.samples === samples ? before.sourceRows : fetchSourceRows(headers),
    ]);
    const whole = project ?? overview;
    const state = ({ revision, predicted_revision }: Overview) => [revision, predicted_revision];
    const arrays = ["Revision", "Predicted"].map((n) => response.headers.get(`X-Anyshot-${n}`));
    if ([state(whole), arrays].some((other) => `${other}` !== `${state(overview)}`)) {
      return this.#load(samples);
    }
    const n = overview.encoded;
    const predictions = {
      classes: new Int32Array(data!, 0, n),
      confidence: new Float32Array(data!, 4 * n, n),
      flags: new Uint8Array(data!, 8 * n, n),
    };
    noteSuccessors(before?.whole.classes ?? [], whole.classes);
    viewing.id = viewed;
    numbering.samples = samples;
    this.#loaded = { samples, sourceRows, whole, asked, viewed, overview, predictions };
    this.#learn(overview.revision, overview.revision, overview.predicted_revision);
    if (before && before.samples !== samples) {
      const move = moveBetween(before.sourceRows, sourceRows);
      selection.renumber(move);
      for (const holder of holdersOfRows) holder(move);
    }
  }
}

async function fetchSourceRows(headers: Record<string, string>): Promise<SourceRows> {
  const { data, response } = await api.GET("/api/source-rows", { headers, ...RAW });
  return { source: response.headers.get("X-Anyshot-Source")!, rows: new Int32Array(data!) };
}

function noteSuccessors(before: ClassSummary[], after: ClassSummary[]) {
  const names = group(after, ({ name }) => name);
  for (const { name, id } of before.filter(({ name }) => !names.has(name))) {
    const heir =
      after.find((other) => other.id === id) ?? after.find(({ aliases }) => aliases.includes(name));
    successors.set(name, heir?.name);
  }
}

export const project = new Project();

/**
 * Have `update` translate the rows that a view holds, before anything is drawn with new numbers.
 * Call this while a component is being set up.
 */
export function whenRenumbered(update: (move: Move) => unknown) {
  $effect(() => {
    holdersOfRows.add(update);
    return () => void holdersOfRows.delete(update);
  });
}

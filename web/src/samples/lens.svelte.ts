import { extent } from "d3-array";
import { api, RAW } from "../api/client";
import { project, SHOT } from "../state/project.svelte";
import { query } from "../state/query.svelte";
import { selection } from "../state/selection.svelte";
import type { Influence } from "./map/scene";

/** The user's choices for the map, which last while other tabs are open. */
export const display = $state({ lasso: false, names: true, shots: true });

/** What the map is seen through: a filter, a learner's influence, a shot's coverage, a highlight. */
export class Lens {
  /** 1 for each sample that passes the filter, if there is one. */
  admitted = $state.raw<Uint8Array>();
  /** The class, and the sample, that the pointer rests on outside the map. */
  pointedClass = $state<string>();
  pointed = $state<number>();
  /** Suggested additions (1) and removals (-1). */
  proposed = $state.raw<{ row: number; sign: number }[]>([]);

  /** A learner can vanish, as class names do with the last class. */
  learner = $derived(project.overview.learners.find(({ name }) => name === selection.learner));
  #learnerName = $derived(this.learner?.name);
  #influence = query(() => {
    const learner = this.#learnerName;
    return (
      learner !== undefined &&
      api.GET("/api/learners/influence", { params: { query: { learner } }, ...RAW })
    );
  });
  influence = $derived.by((): Influence | undefined => {
    const buffer = this.learner && this.#influence.current;
    if (!buffer) return;
    const n = (buffer.byteLength - 4) / 5;
    const [threshold] = new Float32Array(buffer, 0, 1);
    const change = new Float32Array(buffer, 4, n);
    return { threshold, change, decided: new Uint8Array(buffer, 4 + 4 * n) };
  });
  /** The threshold of `influence`, for people to read. */
  threshold = $derived(this.influence && +this.influence.threshold.toPrecision(1));

  /** The selected sample, if it is the only one and a shot. */
  shot = $derived.by(() => {
    const [row] = selection.rows;
    return selection.rows.length === 1 && project.predictions.flags[row] & SHOT ? row : undefined;
  });
  #coverage = query(() => {
    const row = this.shot;
    return (
      row !== undefined &&
      api.GET("/api/shots/{row}/coverage", { params: { path: { row } }, ...RAW })
    );
  });
  coverage = $derived.by(() => {
    if (this.shot === undefined || !this.#coverage.current) return;
    const [rows, similarity] = halves(this.#coverage.current, Float32Array);
    const [least = 0, most = 1] = extent(similarity);
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it is replaced, never changed
    const shades = new Map(
      rows.map((row, i) => [row, (similarity[i] - least) / (most - least || 1)]),
    );
    return { rows, shades, colour: project.colour(project.predictions.classes[this.shot]) };
  });

  waiting = $derived(this.#influence.loading || this.#coverage.loading);

  emphasised = $derived.by(() => {
    const { coverage, shot } = this;
    const { classes } = project.predictions;
    const number = project.classNumber(this.pointedClass ?? "");
    if (number >= 0) return (row: number) => classes[row] === number;
    if (coverage) return (row: number) => row === shot || coverage.shades.has(row);
    const { rows, mask } = selection;
    if (rows.length > 1) return (row: number) => mask[row] === 1;
  });
}

/** An answer that holds rows, then a number for each. */
export function halves(buffer: ArrayBuffer, Values: typeof Float32Array | typeof Int32Array) {
  const n = buffer.byteLength / 8;
  return [[...new Int32Array(buffer, 0, n)], [...new Values(buffer, 4 * n, n)]];
}

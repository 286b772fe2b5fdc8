/** Sorts the samples into layers of like marks, from the bottom of the map to the top. */
import { shuffler } from "d3-array";
import { randomLcg } from "d3-random";
import { JUNK, SHOT, type Predictions } from "../../state/project.svelte";
import { mix, type Shape } from "./stamps";

/** What a learner does to each sample's prediction (FSLDiagnotor, section 6.2). */
export interface Influence {
  /** The confidence with it, less that without it, and the least change that earns an arrow. */
  change: Float32Array;
  threshold: number;
  /** 1 for the samples that get another class without it. */
  decided: Uint8Array;
}

export interface Look {
  predictions: Predictions;
  /** Packed colours: one for each class, and the one for unsure samples. */
  colours: number[];
  grey: number;
  /** The confidence below which a sample is grey. */
  unsure: number;
  /** 1 for the samples that pass the filter, if there is one. */
  admitted?: Uint8Array;
  /** Which samples stand out, if any do. */
  emphasised?: (row: number) => boolean;
  influence?: Influence;
  /** From 0 to 1 for the samples that a shot covers, and the shot's packed colour. */
  coverage?: { shades: Map<number, number>; colour: number };
}

export interface Style {
  shape: Shape;
  /** Relative to an ordinary point. */
  size: number;
  opacity: number;
  /** Its share of the marks that the map has room for. */
  room: number;
  outlined?: boolean;
}

export const STYLES = {
  filtered: { shape: "circle", size: 0.7, opacity: 0.22, room: 0.5 },
  dim: { shape: "circle", size: 0.9, opacity: 0.2, room: 1 },
  dimShot: { shape: "star", size: 2.3, opacity: 0.28, room: 0.1, outlined: true },
  dimRaised: { shape: "up", size: 2, opacity: 0.3, room: 0.12, outlined: true },
  dimLowered: { shape: "down", size: 2, opacity: 0.3, room: 0.12, outlined: true },
  junk: { shape: "cross", size: 1.3, opacity: 0.9, room: 0.2 },
  pool: { shape: "circle", size: 1, opacity: 0.85, room: 1 },
  raised: { shape: "up", size: 2, opacity: 1, room: 0.12, outlined: true },
  lowered: { shape: "down", size: 2, opacity: 1, room: 0.12, outlined: true },
  shot: { shape: "star", size: 2.5, opacity: 1, room: 0.1, outlined: true },
} satisfies Record<string, Style>;
export type LayerName = keyof typeof STYLES;

/** Its samples are in random order, so that every prefix is a level of the sampled hierarchy. */
export interface Layer {
  name: LayerName;
  rows: Uint32Array;
  /** Pairs of x and y, copied out so that drawing reads memory in order. */
  points: Float32Array;
  fills: Uint32Array;
}

export function randomOrder(n: number): Uint32Array {
  return shuffler(randomLcg(0))(new Uint32Array(n).map((_, row) => row));
}

const NAMES = Object.keys(STYLES) as LayerName[];
const LAYER = Object.fromEntries(NAMES.map((name, n) => [name, n])) as Record<LayerName, number>;

/** A counting sort, which reads the samples in their own order: a million take some 30 ms. */
export function layers(points: Float32Array, order: Uint32Array, look: Look): Layer[] {
  const n = order.length;
  const [numbers, places] = [new Uint8Array(n), new Uint32Array(n)];
  const sizes = new Uint32Array(NAMES.length);
  for (let row = 0; row < n; row++) numbers[row] = layerOf(row, look);
  for (let i = 0; i < n; i++) places[order[i]] = sizes[numbers[order[i]]]++;
  const all = NAMES.map((name, number) => ({
    name,
    rows: new Uint32Array(sizes[number]),
    points: new Float32Array(2 * sizes[number]),
    fills: new Uint32Array(sizes[number]),
  }));
  for (let row = 0; row < n; row++) {
    const layer = all[numbers[row]];
    const place = places[row];
    layer.rows[place] = row;
    layer.points[2 * place] = points[2 * row];
    layer.points[2 * place + 1] = points[2 * row + 1];
    layer.fills[place] = numbers[row] === LAYER.filtered ? look.grey : fillOf(row, look);
  }
  return all;
}

function layerOf(row: number, { predictions, admitted, emphasised, influence }: Look): number {
  const flags = predictions.flags[row];
  if (admitted && !admitted[row]) return LAYER.filtered;
  const dim = emphasised && !emphasised(row);
  if (flags & SHOT) return dim ? LAYER.dimShot : LAYER.shot;
  if (influence) {
    const { change, threshold, decided } = influence;
    if (change[row] >= threshold) return dim ? LAYER.dimRaised : LAYER.raised;
    if (change[row] <= -threshold) return dim ? LAYER.dimLowered : LAYER.lowered;
    if (!emphasised && !decided[row]) return LAYER.dim;
  }
  if (dim) return LAYER.dim;
  return flags & JUNK ? LAYER.junk : LAYER.pool;
}

function fillOf(row: number, { predictions, colours, grey, unsure, coverage }: Look): number {
  const shade = coverage?.shades.get(row);
  if (shade !== undefined) return shaded(coverage!.colour, shade);
  if (predictions.flags[row] & JUNK || predictions.confidence[row] < unsure) return grey;
  return colours[predictions.classes[row]] ?? grey;
}

/** A colour from pale, at 0, to dark, at 1. */
export function shaded(colour: number, shade: number): number {
  return mix(mix(colour, 0xffffff, 170), mix(colour, 0, 70), Math.round(256 * shade));
}

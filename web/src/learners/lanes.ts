/** The rows and columns of the matrix, and the counts where they cross. */
import { mean, sum } from "d3-array";
import type {
  BarCount,
  ChangedClusters,
  Cluster,
  LearnerBar,
  LearnerMatrix,
  Tally,
} from "../api/schema";

export type Axis = ChangedClusters["axis"];

/** A row or a column: one learner or class, or all the members of a collapsed cluster. */
export interface Lane {
  key: string;
  names: string[];
  /** The members' places in the matrix's lists. */
  numbers: number[];
  cluster: Cluster;
  collapsed: boolean;
  /** Whether it begins, and whether it ends, its cluster. */
  first: boolean;
  last: boolean;
}

export function lanes(clusters: Cluster[], all: { name: string }[]): Lane[] {
  const numbers = new Map(all.map(({ name }, number) => [name, number]));
  return clusters.flatMap((cluster) => {
    if (cluster.hidden) return [];
    const groups = cluster.expanded ? cluster.members.map((name) => [name]) : [cluster.members];
    return groups.map((names, place) => ({
      key: names[0],
      names,
      numbers: names.map((name) => numbers.get(name)!),
      cluster,
      collapsed: names.length > 1,
      first: place === 0,
      last: place === groups.length - 1,
    }));
  });
}

/** The samples of one class in a bar, and how many of them are selected. */
export interface Piece {
  colour: string;
  count: number;
  selected: number;
}

export const PARTS = ["learner_only", "both", "ensemble_only"] as const;
export type Part = (typeof PARTS)[number];
export const PART_NAMES = {
  learner_only: "Learner only",
  both: "Both",
  ensemble_only: "Ensemble only",
};
export type Stack = Record<Part, Piece[]>;

export const NEUTRAL = "#7886a0";
/** More classes than this would blur in one bar, which is then of one neutral piece. */
const MOST_COLOURS = 4;

export const total = (pieces: Piece[]) => sum(pieces, (piece) => piece.count);
export const selectedTotal = (pieces: Piece[]) => sum(pieces, (piece) => piece.selected);
export const length = (stack: Stack) => sum(PARTS, (part) => total(stack[part]));

export const BINS = ["0–0.25", "0.25–0.5", "0.5–0.75", "0.75–1"];

export const differences = (row: Lane): LearnerBar => ({ learners: row.names, part: "different" });
export const barOf = (
  row: Lane,
  column: Lane,
  part: LearnerBar["part"],
  bin?: number,
): LearnerBar => ({
  learners: row.names,
  classes: column.names,
  part,
  bin,
});

/** The bars of collapsed rows that are shown with a number, which the server has to count. */
export function pooledBars(
  rows: Lane[],
  columns: Lane[],
  opened?: { row: string; column: string },
) {
  const collapsed = rows.filter((row) => row.collapsed);
  const row = collapsed.find(({ key }) => key === opened?.row);
  const column = columns.find(({ key }) => key === opened?.column);
  const inCell =
    row && column
      ? [
          ...PARTS.map((part) => barOf(row, column, part)),
          ...BINS.map((_, bin) => barOf(row, column, "learner", bin)),
        ]
      : [];
  return [...collapsed.map(differences), ...inCell];
}

export const byBar = (bars: LearnerBar[], counts: BarCount[]) =>
  new Map(bars.map((bar, i) => [JSON.stringify(bar), counts[i]]));

/**
 * Reads the counts of lanes. A collapsed column is the sum of its classes. A collapsed row's bars
 * are the mean of its learners, but a number counts what a click selects: the samples of any of them.
 */
export class Counts {
  constructor(
    readonly matrix: LearnerMatrix,
    /** The selection's counts. They can lag the matrix, and so lack a new learner or class. */
    readonly selected: Tally | undefined,
    readonly pooled: Map<string, BarCount> | undefined,
  ) {}

  stack(row: Lane, column: Lane): Stack {
    const of = (part: Part) => this.#pieces(row, column, (tally, l, c) => tally[part][l]?.[c]);
    return {
      learner_only: of("learner_only"),
      both: of("both"),
      ensemble_only: of("ensemble_only"),
    };
  }

  /** A cell's parts as the samples that each selects. */
  parts(row: Lane, column: Lane): Stack {
    const means = this.stack(row, column);
    const parts = PARTS.map((part) => [
      part,
      this.#selectable(barOf(row, column, part), means[part]),
    ]);
    return Object.fromEntries(parts);
  }

  learnerBin(row: Lane, column: Lane, bin: number): Piece[] {
    const means = this.#pieces(row, column, (tally, l, c) => tally.learner_bins[l]?.[c]?.[bin]);
    return this.#selectable(barOf(row, column, "learner", bin), means);
  }

  ensembleBin(row: Lane, column: Lane, bin: number): Piece[] {
    return this.#pieces(row, column, (tally, _, c) => tally.ensemble_bins[c]?.[bin]);
  }

  different(row: Lane): Piece {
    const average = this.#piece(NEUTRAL, (tally) => mean(row.numbers, (l) => tally.different[l]));
    return this.#selectable(differences(row), [average])[0];
  }

  predicted(column: Lane): Piece[] {
    return this.#byClass(column, (tally, c) => sum(tally.ensemble_bins[c] ?? []));
  }

  /** The ensemble's mean confidence in the samples that it gives to the column's classes. */
  confidence(column: Lane): number | undefined {
    const classes = column.numbers.map((c) => this.matrix.classes[c]);
    const predicted = sum(classes, (one) => one.predicted);
    return predicted
      ? sum(classes, (one) => one.predicted * (one.confidence ?? 0)) / predicted
      : undefined;
  }

  abstains(row: Lane, column: Lane): boolean {
    const { learners } = this.matrix;
    return row.numbers.every((l) => column.numbers.every((c) => learners[l].abstains.includes(c)));
  }

  /** For a collapsed row, the samples of any of its learners, once they have been counted. */
  #selectable(bar: LearnerBar, means: Piece[]): Piece[] {
    const counted = this.pooled?.get(JSON.stringify(bar));
    const colour = means.length > 1 ? NEUTRAL : means[0].colour;
    return counted ? [{ colour, count: counted.samples, selected: counted.selected }] : means;
  }

  #pieces(row: Lane, column: Lane, read: (tally: Tally, l: number, c: number) => number) {
    return this.#byClass(column, (tally, c) => mean(row.numbers, (l) => read(tally, l, c)));
  }

  #byClass({ numbers }: Lane, read: (tally: Tally, c: number) => number | undefined): Piece[] {
    if (numbers.length > MOST_COLOURS) {
      return [this.#piece(NEUTRAL, (tally) => sum(numbers, (c) => read(tally, c)))];
    }
    return numbers.map((c) =>
      this.#piece(this.matrix.classes[c].colour, (tally) => read(tally, c)),
    );
  }

  #piece(colour: string, read: (tally: Tally) => number | undefined): Piece {
    const count = read(this.matrix.tally) ?? 0;
    return {
      colour,
      count,
      selected: Math.min(count, (this.selected && read(this.selected)) ?? 0),
    };
  }
}

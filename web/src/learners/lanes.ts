/** The rows and columns of the matrix, and the counts where they cross. */
import { mean, sum } from "d3-array";
import type { ChangedClusters, Cluster, LearnerMatrix, Tally } from "../api/schema";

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

/** Reads the counts of lanes. A collapsed row is its learners' mean, a collapsed column a sum. */
export class Counts {
  constructor(
    readonly matrix: LearnerMatrix,
    /** The selection's counts. They can lag the matrix, and so lack a new learner or class. */
    readonly selected: Tally | undefined,
  ) {}

  stack(row: Lane, column: Lane): Stack {
    const of = (part: Part) => this.#pieces(row, column, (tally, l, c) => tally[part][l]?.[c]);
    return {
      learner_only: of("learner_only"),
      both: of("both"),
      ensemble_only: of("ensemble_only"),
    };
  }

  learnerBin(row: Lane, column: Lane, bin: number): Piece[] {
    return this.#pieces(row, column, (tally, l, c) => tally.learner_bins[l]?.[c]?.[bin]);
  }

  ensembleBin(row: Lane, column: Lane, bin: number): Piece[] {
    return this.#pieces(row, column, (tally, _, c) => tally.ensemble_bins[c]?.[bin]);
  }

  different(row: Lane): Piece {
    return this.#piece(NEUTRAL, (tally) => mean(row.numbers, (l) => tally.different[l]));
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

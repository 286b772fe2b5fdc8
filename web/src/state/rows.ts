/** Rows count through the samples that are encoded, so they shift while more are joining. */
import { bisectLeft } from "d3-array";

/** Where each row's sample is in the source, in ascending order. */
export interface SourceRows {
  /** Differs when the source's content does. */
  source: string;
  rows: Int32Array;
}

/** A sample's new row, from its old one; undefined if the sample cannot be found. */
export type Move = (row: number) => number | undefined;

export function moveBetween(before: SourceRows, after: SourceRows): Move {
  if (before === after) return (row) => row;
  return (row) => {
    const moved = bisectLeft(after.rows, before.rows[row]);
    const found = before.source === after.source && after.rows[moved] === before.rows[row];
    return found ? moved : undefined;
  };
}

/** The rows whose values pass a test. Spreading `values.keys()` would take ten times as long. */
export function rowsWhere(
  values: ArrayLike<number>,
  test: (value: number, row: number) => unknown,
) {
  const rows: number[] = [];
  for (let row = 0; row < values.length; row++) if (test(values[row], row)) rows.push(row);
  return rows;
}

export function moveRows(rows: Iterable<number>, move: Move): number[] {
  return [...rows].map(move).filter((row) => row !== undefined);
}

export function moveSamples<T extends { row: number }>(samples: T[], move: Move): T[] {
  return samples.flatMap((sample) => {
    const row = move(sample.row);
    return row === undefined ? [] : [{ ...sample, row }];
  });
}

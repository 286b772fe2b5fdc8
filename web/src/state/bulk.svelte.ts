import { JUNK, project, SHOT } from "./project.svelte";

export type Change = { label: string } | "junk" | "unlabel";

/** An edit of several samples that would overrule earlier decisions about some of them. */
export interface Overwrite {
  change: Change;
  rows: number[];
  /** The shots of other classes, and the junk, that it would change. */
  shots: number[];
  junk: number[];
  /** The unlabelled samples. */
  open: number[];
  /** Takes the rows to go on with. */
  answer: (rows: number[]) => void;
}

class Bulk {
  /** What the user is being asked about. */
  asking = $state.raw<Overwrite>();

  /** Run `save` on the rows, after asking which ones if it would overrule earlier decisions. */
  guard<T>(
    rows: number[],
    change: Change,
    save: (rows: number[]) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const { flags, classes } = project.predictions;
    const number = typeof change === "string" ? -1 : project.classNumber(change.label);
    const shots = rows.filter((row) => flags[row] & SHOT && classes[row] !== number);
    const junk = typeof change === "string" ? [] : rows.filter((row) => flags[row] & JUNK);
    if (rows.length < 2 || !(shots.length || junk.length)) return save(rows);
    return new Promise((resolve) => {
      const answer = (chosen: number[]) => {
        this.asking = undefined;
        resolve(chosen.length ? save(chosen) : undefined);
      };
      this.asking = { change, rows, shots, junk, open: rows.filter((row) => !flags[row]), answer };
    });
  }
}

export const bulk = new Bulk();

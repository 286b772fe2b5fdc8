import { JUNK, project, SHOT } from "./project.svelte";

/** An edit of several samples that would overrule earlier decisions about some of them. */
export interface Overwrite {
  /** The class to give, or undefined to set the samples aside as junk. */
  name?: string;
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
    name: string | undefined,
    save: (rows: number[]) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const { flags, classes } = project.predictions;
    const number = name === undefined ? -1 : project.classNumber(name);
    const shots = rows.filter((row) => flags[row] & SHOT && classes[row] !== number);
    const junk = name === undefined ? [] : rows.filter((row) => flags[row] & JUNK);
    if (rows.length < 2 || !(shots.length || junk.length)) return save(rows);
    return new Promise((resolve) => {
      const answer = (chosen: number[]) => {
        this.asking = undefined;
        resolve(chosen.length ? save(chosen) : undefined);
      };
      this.asking = { name, rows, shots, junk, open: rows.filter((row) => !flags[row]), answer };
    });
  }
}

export const bulk = new Bulk();

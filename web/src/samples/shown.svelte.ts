import type { Sample, Vote } from "../api/schema";
import { project, whenRenumbered } from "../state/project.svelte";

/**
 * The predictions that a list's cards have shown. A card keeps its class when the model changes
 * its mind, so that confirming a whole list saves what the user checked.
 */
export class ShownPredictions {
  /** Filled while cards are drawn, when reactive state cannot be written. */
  #votes = new Map<number, Vote[]>(); // eslint-disable-line svelte/prefer-svelte-reactivity
  #forgotten = $state(0);

  /** Call this while a component is being set up. */
  constructor() {
    whenRenumbered((move) => {
      const before = [...this.#votes];
      this.#votes.clear();
      for (const [row, votes] of before) this.#votes.set(move(row) ?? -1, votes);
    });
  }

  /** The sample as its card is to show it. */
  keep(sample: Sample): Sample {
    if (sample.label !== null || sample.junk) return sample;
    if (this.#shownClass(sample.row) === undefined) this.#votes.set(sample.row, sample.likeliest);
    const named = (this.#votes.get(sample.row) ?? []).flatMap(({ label, probability }) => {
      const name = project.presentName(label);
      return name === undefined ? [] : [{ label: name, probability }];
    });
    // After a merge, two votes can be for one class.
    const likeliest = named.filter(
      (vote, place) => named.findIndex(({ label }) => label === vote.label) === place,
    );
    return { ...sample, likeliest };
  }

  /** The class that a sample's card showed, or its prediction if it has had no card. */
  classOf(row: number): string | undefined {
    return this.#shownClass(row) ?? predicted(row);
  }

  /** The unlabelled ones among these rows that are no longer predicted as their cards show. */
  outdated(rows: number[]): number[] {
    const { flags } = project.predictions;
    void this.#forgotten;
    return rows.filter(
      (row) => this.#votes.has(row) && !flags[row] && this.classOf(row) !== predicted(row),
    );
  }

  /** Have every card show the present prediction. */
  forget = () => {
    this.#votes.clear();
    this.#forgotten++;
  };

  #shownClass(row: number): string | undefined {
    void this.#forgotten;
    return project.presentName(this.#votes.get(row)?.at(0)?.label);
  }
}

function predicted(row: number): string | undefined {
  return project.classes[project.predictions.classes[row]]?.name;
}

/** What the linked views share: the selected samples, and the learner in focus. */
import { moveRows, type Move } from "./rows";

export interface Origin {
  /** What was selected, in words that follow a count: "in the lasso", "only hog calls 7". */
  label: string;
  /** Lets the view that made the selection recognise it, to mark the bar that was clicked. */
  key?: string;
}

class Selection {
  /** In the order in which they are listed. */
  rows = $state.raw<number[]>([]);
  origin = $state.raw<Origin>();
  /** The learner whose influence the map shows. */
  learner = $state<string>();

  #turn = 0;
  #mask = $derived.by(() => {
    const mask = new Uint8Array(this.rows.reduce((last, row) => Math.max(last, row), -1) + 1);
    for (const row of this.rows) mask[row] = 1;
    return mask;
  });

  /** 1 at each selected row. It ends at the last of them. */
  get mask(): Uint8Array {
    return this.#mask;
  }

  set(rows: Iterable<number>, origin: Origin) {
    this.#turn++;
    this.rows = Array.from(rows);
    this.origin = origin;
  }

  /** Select rows that the server is finding, unless the user selects others in the meantime. */
  async setOnceFound(finding: Promise<number[] | undefined>, origin: Origin) {
    const turn = ++this.#turn;
    const rows = await finding;
    if (rows && turn === this.#turn) this.set(rows, origin);
  }

  renumber(move: Move) {
    this.#turn++;
    this.rows = moveRows(this.rows, move);
  }

  toggle(row: number) {
    const rows = this.mask[row] ? this.rows.filter((other) => other !== row) : [...this.rows, row];
    this.set(rows, { label: "selected by hand" });
  }

  clear = () => {
    this.#turn++;
    this.rows = [];
    this.origin = undefined;
  };
}

export const selection = new Selection();

import { untrack } from "svelte";
import { SvelteSet } from "svelte/reactivity";
import { label } from "../state/edits";
import { project, whenRenumbered } from "../state/project.svelte";
import { moveRows } from "../state/rows";

export type Order = "surest" | "least sure";

interface Page {
  rows: number[];
  /** The step of the history in which it was confirmed, if it was. */
  step?: number;
}

interface View {
  name: string;
  size: number;
  order: Order;
  /** The rows that colleagues have. */
  taken?: Iterable<number>;
}

/** Paging through the samples that are predicted to be of one class. */
export class Review {
  unticked = new SvelteSet<number>();
  saving = $state(false);
  /** The page in view, and what follows. Predictions that shift beneath it do not change it. */
  #dealt = $state.raw<number[]>([]);
  #earlier = $state.raw<Page[]>([]);
  #view: View;

  #page = $derived.by(() => this.#dealt.slice(0, this.#view.size));
  rows = $derived(unlabelled(this.#page));
  ticked = $derived(this.rows.filter((row) => !this.unticked.has(row)));
  /** Samples on earlier pages that are still unlabelled. */
  passed = $derived(unlabelled(this.#earlier.flatMap(({ rows }) => rows)));
  /** The class's predictions that are on no page so far. */
  ahead = $derived.by(() => {
    const { classes, flags } = project.predictions;
    const number = project.classNumber(this.#view.name);
    const seen = new Uint8Array(classes.length);
    for (const row of [...this.passed, ...this.rows, ...(this.#view.taken ?? [])]) seen[row] = 1;
    const rows: number[] = [];
    classes.forEach((own, row) => own === number && !flags[row] && !seen[row] && rows.push(row));
    return rows;
  });

  /** `view` is read afresh at each use. Call this while a component is being set up. */
  constructor(view: View) {
    this.#view = view;

    $effect.pre(() => {
      void view.order;
      untrack(() => this.#deal());
    });
    $effect(() => {
      const { step } = project.overview;
      untrack(() => {
        const undone = this.#earlier.findIndex((page) => (page.step ?? 0) > step);
        if (undone >= 0) this.#returnTo(undone);
      });
    });
    $effect.pre(() => {
      // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it is never changed
      const taken = new Set(view.taken);
      if (taken.size) untrack(() => (this.#dealt = this.#dealt.filter((row) => !taken.has(row))));
    });
    // An empty page has nothing to keep still, as when a merge brings the class new samples.
    $effect(() => {
      if (!this.#dealt.length && this.ahead.length) untrack(() => this.#deal());
    });

    whenRenumbered((move) => {
      const unticked = moveRows(this.unticked, move);
      this.unticked.clear();
      for (const row of unticked) this.unticked.add(row);
      this.#dealt = moveRows(this.#dealt, move);
      this.#earlier = this.#earlier.map((page) => ({ ...page, rows: moveRows(page.rows, move) }));
    });
  }

  toggle(row: number) {
    if (!this.unticked.delete(row)) this.unticked.add(row);
  }

  toggleAll = () => {
    const all = this.ticked.length === this.rows.length;
    for (const row of this.rows) this.unticked[all ? "add" : "delete"](row);
  };

  /** Give the ticked samples a class. If it is the one under review, go on to the next page. */
  async confirm(name = this.#view.name) {
    if (this.saving || !this.ticked.length) return;
    this.saving = true;
    const saved = await label(this.ticked, name);
    this.saving = false;
    if (saved && (name === this.#view.name || !this.rows.length)) this.#turn(project.overview.step);
  }

  next = () => {
    if (!this.saving && this.#page.length) this.#turn();
  };

  /** Return to the last page that still has unlabelled samples. */
  back = () => {
    const place = this.#earlier.findLastIndex(({ rows }) => unlabelled(rows).length);
    if (!this.saving && place >= 0) this.#returnTo(place);
  };

  restart = () => {
    this.#earlier = [];
    this.#deal();
  };

  #turn(step?: number) {
    this.#earlier = [...this.#earlier, { rows: this.#page, step }];
    this.#deal();
  }

  #returnTo(place: number) {
    this.#dealt = this.#earlier[place].rows;
    this.#earlier = this.#earlier.slice(0, place);
  }

  #deal() {
    const { confidence } = project.predictions;
    const sign = this.#view.order === "surest" ? -1 : 1;
    this.#dealt = [];
    this.#dealt = this.ahead.toSorted((a, b) => sign * (confidence[a] - confidence[b]));
  }
}

function unlabelled(rows: number[]): number[] {
  const { flags } = project.predictions;
  return rows.filter((row) => !flags[row]);
}

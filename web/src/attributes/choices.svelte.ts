import { SvelteSet } from "svelte/reactivity";
import type { Order } from "./rows";

export type Mode = "errors" | "words" | "table";

/** One bar, or one class's segment of it. */
export interface Bar {
  /** The attribute's name, or the group's. */
  title: string;
  attributes: string[];
  over: boolean;
  /** The segment's classes; undefined for the whole bar. */
  classes?: string[];
}

/** What the user chose in this view, which outlasts a visit to another tab. */
class Choices {
  /** Brushed seen classes and clicked unseen ones, in the order in which they were chosen. */
  classes = $state.raw<string[]>([]);
  order = $state<Order>("both");
  search = $state("");
  /** Undefined leaves it to the number of attributes. */
  grouped = $state<boolean>();
  opened = new SvelteSet<string>();
  hovered = $state.raw<Bar>();
  pinned = $state.raw<Bar>();
  /** Undefined leaves it to the state of the project. */
  mode = $state<Mode>();
  /** The attribute whose words and examples are shown. */
  read = $state<string>();

  toggle(name: string) {
    const others = this.classes.filter((other) => other !== name);
    this.classes = others.length < this.classes.length ? others : [...others, name];
  }

  pin(bar: Bar) {
    this.hovered = bar;
    this.pinned = JSON.stringify(bar) === JSON.stringify(this.pinned) ? undefined : bar;
  }
}

export const choices = new Choices();

import { extent, index, range } from "d3-array";
import { createContext } from "svelte";
import { api } from "../api/client";
import { query, rowless } from "../state/query.svelte";
import { choices, type Mode } from "./choices.svelte";
import { Weights } from "./weights.svelte";

const places = (names: string[]) => index(range(names.length), (place) => names[place]);

/** The attribute table as the server has it, and which of its classes are chosen. */
export class Sheet {
  #summary = query(() => api.GET("/api/attributes"), { renumber: rowless });
  summary = $derived(this.#summary.current!);
  error = $derived(this.#summary.error);
  /** Changes with the table's names and values, but not with labels or weights. */
  version = $derived(this.summary?.table);
  #values = query(() => !!this.version && api.GET("/api/attributes/values"), {
    everyRevision: false,
    renumber: rowless,
  });
  table = $derived(this.#values.current!);
  ready = $derived(Boolean(this.summary && this.table));

  #rows = $derived(places(this.table.classes));
  #columns = $derived(places(this.table.attributes));
  #classes = $derived(index(this.summary.classes, (c) => c.name));
  #ranges = $derived(
    this.table.attributes.map((_, k) => extent(this.table.values, (row) => row[k] ?? undefined)),
  );

  #chosen = $derived(choices.classes.flatMap((name) => this.#classes.get(name) ?? []));
  /** The chosen seen classes. With none, the view is of all of them. */
  brushed = $derived(this.#chosen.filter((c) => c.shots).map((c) => c.name));
  /** The chosen unseen classes. */
  picked = $derived(this.#chosen.filter((c) => !c.shots).map((c) => c.name));

  /** The view that the user chose, if it can be shown; else the one with the most to show. */
  mode = $derived.by((): Mode => {
    const { obstacle, classes } = this.summary;
    if (choices.mode && (choices.mode !== "errors" || !obstacle)) return choices.mode;
    return obstacle ? "table" : classes.some((c) => c.shots) ? "errors" : "words";
  });

  weights = new Weights(() => this.summary);

  has = (attribute: string) => this.#columns.has(attribute);
  isSeen = (name: string) => Boolean(this.#classes.get(name)?.shots);

  value(name: string, attribute: string): number | null {
    return this.table.values[this.#rows.get(name)!]?.[this.#columns.get(attribute)!] ?? null;
  }

  /** The scale on which an attribute is drawn: from 0, or lower, to its largest value. */
  range(attribute: string): [number, number] {
    const [least = 0, most = 1] = this.#ranges[this.#columns.get(attribute)!] ?? [];
    const low = Math.min(0, least);
    return [low, most > low ? most : low + 1];
  }

  /** A value's place on that scale, from 0 to 1. */
  share(name: string, attribute: string): number | null {
    const [value, [low, high]] = [this.value(name, attribute), this.range(attribute)];
    return value === null ? null : (value - low) / (high - low);
  }
}

export const [getSheet, setSheet] = createContext<Sheet>();

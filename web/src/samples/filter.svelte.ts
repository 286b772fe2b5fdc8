import type { ColumnFilter, Criteria } from "../api/schema";

/** The key of a selection that the search or the filter made. */
export const FOUND = "filter";

/** The search and the filter, which last while other tabs are open. */
class Filter {
  text = $state("");
  /** Whether the text is a description to rank by, and not letters to find. */
  byMeaning = $state(false);
  classes = $state<string[]>([]);
  confidence = $state({ low: 0, high: 1 });
  role = $state<Criteria["role"]>(null);
  columns = $state<Record<string, Omit<ColumnFilter, "name">>>({});

  #columns = $derived(
    Object.entries(this.columns)
      .map(([name, { among, low, high, contains }]) => ({
        name,
        among: among?.length ? [...among] : undefined,
        low: low === "" ? undefined : low,
        high: high === "" ? undefined : high,
        contains,
      }))
      .filter(({ among, low, high, contains }) => among || contains || low != null || high != null),
  );

  /** How many conditions there are, the search aside. */
  size = $derived(
    [
      this.classes.length,
      this.confidence.low > 0 || this.confidence.high < 1,
      this.role,
      ...this.#columns,
    ].filter(Boolean).length,
  );

  request = $derived.by(() => {
    const text = this.text.trim();
    if (!text && !this.size) return;
    const body: Criteria = {
      text: this.byMeaning ? "" : text,
      classes: [...this.classes],
      min_confidence: this.confidence.low,
      max_confidence: this.confidence.high,
      role: this.role,
      columns: this.#columns,
    };
    return { body, params: { query: { words: this.byMeaning ? text : "" } } };
  });

  reset = () => {
    [this.classes, this.confidence, this.role, this.columns] = [[], { low: 0, high: 1 }, null, {}];
  };
}

export const filter = new Filter();

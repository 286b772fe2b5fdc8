import { api } from "../api/client";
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

  /** Admit just the samples that have one of these values in a column. */
  only(column: string, among: string[]) {
    this.reset();
    [this.text, this.columns] = ["", { [column]: { among, contains: "" } }];
  }

  /** Drop the conditions on columns that are gone, as a batch's are after undo. Tells if any were. */
  async dropLostColumns() {
    if (!this.#columns.length) return false;
    const { data } = await api.GET("/api/columns").catch(() => ({ data: undefined }));
    const lost = this.#columns.filter(({ name }) => data?.every((each) => each.name !== name));
    for (const { name } of lost) delete this.columns[name];
    return lost.length > 0;
  }

  reset = () => {
    [this.classes, this.confidence, this.role, this.columns] = [[], { low: 0, high: 1 }, null, {}];
  };
}

export const filter = new Filter();

/** The rows of the bar chart: attributes, searched, grouped and sorted. */
import { group, max, min, range, sort, sum } from "d3-array";
import type { ErrorBars } from "../api/schema";

/** The most parts that a bar has. With more classes, the last holds all the others. */
export const SEGMENTS = 10;

export const ORDERS = {
  both: "Under + over",
  under: "Under-prediction",
  over: "Over-prediction",
  unseen: "Unseen values",
  contrast: "Unseen difference",
  table: "Table order",
};
export type Order = keyof typeof ORDERS;

export interface Row {
  /** An attribute's name, or `group::*`. */
  title: string;
  attributes: string[];
  kind: "attribute" | "group" | "member";
  /** One length for each segment. */
  under: number[];
  over: number[];
}

/** "has_wing_color::brown" is the member "brown" of the group "has_wing_color::". */
export function nameParts(name: string): [group: string, member: string] {
  const end = name.indexOf("::") + 2;
  return end > 2 && end < name.length ? [name.slice(0, end), name.slice(end)] : ["", name];
}

/** Whether a name holds every word of a search. A star, too, parts words. */
export function matcher(search: string): (name: string) => boolean {
  const words = search.toLowerCase().split(/[\s*]+/);
  return (name) => words.every((word) => name.toLowerCase().includes(word));
}

/** What each attribute is sorted by. `shares` gives the chosen unseen classes' values. */
export function scores(bars: ErrorBars, order: Order, shares: (name: string) => number[]) {
  const score = (name: string, k: number) => {
    if (order === "table") return 0;
    if (order === "unseen") return sum(shares(name));
    if (order === "contrast") return (max(shares(name)) ?? 0) - (min(shares(name)) ?? 0);
    return sum(bars.segments, (s) => (order === "both" ? s.under[k] + s.over[k] : s[order][k]));
  };
  return new Map(bars.attributes.map((name, k) => [name, score(name, k)]));
}

/** `opened` is undefined for a flat list; else it says which groups show their members. */
export function chartRows(
  bars: ErrorBars,
  ranking: Map<string, number>,
  search: string,
  opened?: Pick<Set<string>, "has">,
): Row[] {
  const names = bars.attributes;
  const matches = matcher(search);
  const score = (k: number) => ranking.get(names[k]) ?? 0;
  const shown = sort(
    range(names.length).filter((k) => matches(names[k])),
    (k) => -score(k),
  );
  const row = (title: string, members: number[], kind: Row["kind"]): Row => ({
    title,
    kind,
    attributes: members.map((k) => names[k]),
    under: bars.segments.map((segment) => sum(members, (k) => segment.under[k])),
    over: bars.segments.map((segment) => sum(members, (k) => segment.over[k])),
  });
  if (!opened) return shown.map((k) => row(names[k], [k], "attribute"));

  const groups = group(shown, (k) => nameParts(names[k])[0] || k);
  return sort(groups, ([, members]) => -sum(members, score)).flatMap(([prefix, members]) => {
    if (typeof prefix === "number") return row(names[prefix], members, "attribute");
    const title = `${prefix}*`;
    const inside = opened.has(title) ? members.map((k) => row(names[k], [k], "member")) : [];
    return [row(title, members, "group"), ...inside];
  });
}

import { untrack } from "svelte";
import type { NextStep } from "../api/schema";

export const TABS = {
  samples: "Samples",
  attributes: "Attributes",
  label: "Label",
  trust: "Trust",
};
export type Tab = keyof typeof TABS;
export type Action = NextStep["action"];

const HOMES: Partial<Record<Action, Tab>> = {
  label: "label",
  recommend_learners: "samples",
  recommend_shots: "samples",
  audit: "trust",
};

class Navigation {
  /** Undefined until the project says where to start. */
  tab = $state(Object.keys(TABS).find((tab) => location.hash === `#${tab}`) as Tab | undefined);
  /** What was asked for and no view has taken up yet. */
  asked = $state<Action>();
  /** The row of the sample that is open at full size. */
  sample = $state<number>();
  /** The id of the class that the Samples tab shows, in a multi-label project. */
  shownClass = $state<number>();

  go(tab: Tab) {
    this.tab = tab;
    history.replaceState(null, "", `#${tab}`);
  }

  /** Go to the view that does something, and have it begin. */
  ask(action: Action) {
    const home = HOMES[action];
    if (home) this.go(home);
    this.asked = action;
  }
}

export const navigation = new Navigation();

/** Take up an action whenever it is asked for. Call this while a component is being set up. */
export function whenAsked(action: Action, begin: () => unknown) {
  $effect(() => {
    if (navigation.asked !== action) return;
    navigation.asked = undefined;
    untrack(begin);
  });
}

import { untrack } from "svelte";

export interface Shortcut {
  /** Values of `KeyboardEvent.key`, after "Ctrl+" (or Command) and "Shift+" where needed. */
  keys: string[];
  label: string;
  /** Left out for a key that a control handles itself, which is only listed. */
  run?: (key: string) => unknown;
  /** Whether holding the key repeats it. */
  held?: boolean;
  /** For a shortcut whose keys do not all have a use at all times. */
  applies?: (key: string) => boolean;
}

interface Group {
  title: string;
  shortcuts: Shortcut[];
}

/** The shortcuts of the views that are on screen. */
export const registry = new (class {
  groups = $state.raw<Group[]>([]);
  /** The field that takes whatever is typed. While there is one, a letter's shortcut needs Alt. */
  field = $state.raw<HTMLElement>();
})();

/** Turn shortcuts on, and list them, for as long as the calling component is mounted. */
export function useShortcuts(title: string, shortcuts: Shortcut[]) {
  const group = { title, shortcuts };
  $effect(() => {
    registry.groups = [...untrack(() => registry.groups), group];
    return () => void queueMicrotask(() => remove(group));
  });
}

function remove(group: Group) {
  registry.groups = registry.groups.filter((other) => other !== group);
}

/** An attachment for a field that is typed into from anywhere in the view, without a click. */
export function takeTyping(field: HTMLElement) {
  registry.field = field;
  return () => void (untrack(() => registry.field) === field && (registry.field = undefined));
}

const isLetter = (key: string) => /^[A-Z]$/.test(key);

/** A shortcut's key as it has to be pressed in the view that is on screen. */
export function asPressed(key: string): string {
  return registry.field && isLetter(key) ? `Alt+${key}` : key;
}

/** A button keeps the focus after a click, but the user does not mean the next Enter for it. */
let clicked: Element | null = null;
addEventListener(
  "click",
  ({ target, detail }) => detail && (clicked = (target as Element).closest("button")),
  true,
);
addEventListener("focusout", () => (clicked = null));

/** The key as shortcuts name it; undefined for a press that is no shortcut's. */
function keyOf(event: KeyboardEvent): string | undefined {
  const name = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  if (event.ctrlKey || event.metaKey) {
    return event.altKey ? undefined : `Ctrl+${event.shiftKey ? "Shift+" : ""}${name}`;
  }
  // On a Mac, Alt turns a letter into a symbol.
  if (event.altKey) return isLetter(name) ? name : /^Key(.)$/.exec(event.code)?.[1];
  return registry.field && isLetter(name) ? undefined : name;
}

/** Run the shortcut for a key, unless a field, a dialog or the focused control has a use for it. */
export function dispatch(event: KeyboardEvent) {
  const target = event.target as Element;
  const typing = target.matches("input:not([type=checkbox]), textarea, select");
  const pressing =
    ["Enter", " "].includes(event.key) &&
    target !== clicked &&
    target.matches("button, a, input, summary");
  const covered = document.querySelector("dialog[open], [popover='']:popover-open");
  if (event.defaultPrevented || typing || pressing || covered) return;

  const key = keyOf(event) ?? "";
  const shortcut = registry.groups
    .flatMap((group) => group.shortcuts)
    .findLast(({ keys, run, applies }) => run && keys.includes(key) && (applies?.(key) ?? true));
  if (!shortcut) {
    // The browser then puts the character where the focus is. AltGr is Ctrl and Alt together.
    const command = event.metaKey || (event.ctrlKey && !event.altKey);
    if (!command && /^(\S|Dead|Process)$/u.test(event.key)) registry.field?.focus();
    return;
  }
  event.preventDefault();
  // A key that is held a moment too long must not label the next sample as well.
  if (!event.repeat || shortcut.held || key.startsWith("Ctrl")) shortcut.run!(key);
}

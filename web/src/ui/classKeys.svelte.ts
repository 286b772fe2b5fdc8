import { group } from "d3-array";
import { project } from "../state/project.svelte";
import { useShortcuts } from "../state/shortcuts.svelte";

const DIGITS = [..."1234567890"];
const WORDS = "zero one two three four five six seven eight nine".split(" ");

export interface Keyed {
  name: string;
  key?: string;
}

/** The digit that a class is named after, as "7" and "seven" are. */
function ownDigit(name: string): string | undefined {
  return DIGITS.find((digit) => digit === name || WORDS[+digit] === name.toLowerCase());
}

/**
 * The first ten classes, with their number keys. A class that is named after a digit has that key.
 * A digit that begins a longer name is left free, so that the name can be typed.
 */
export function withKeys(names: string[]): Keyed[] {
  const long = names.map((name) => project.spoken(name)).filter((words) => words.length > 1);
  const usable = DIGITS.filter((digit) => !long.some((words) => words.startsWith(digit)));
  const owners = group(names, ownDigit);
  const free = usable.filter((digit) => !owners.has(digit));
  return names.slice(0, DIGITS.length).map((name) => {
    const own = usable.find((digit) => owners.get(digit)?.[0] === name);
    if (own) return { name, key: own };
    // The key 3 beside the class "12" would only mislead.
    return { name, key: /^\d+$/.test(name) ? undefined : free.shift() };
  });
}

/**
 * Puts the first of some classes on the number keys, and gives them with their keys.
 * Call this while a component is being set up.
 */
export function useClassKeys(
  names: () => string[],
  onpick: (name: string, key: string) => unknown,
) {
  const keyed = $derived(withKeys(names()));
  const find = (pressed: string) => keyed.find(({ key }) => key === pressed);

  useShortcuts("Choosing a class", [
    {
      keys: DIGITS.toSorted(),
      label: "Give the class with that number",
      applies: (key) => Boolean(find(key)),
      run: (key) => onpick(find(key)!.name, key),
    },
  ]);
  return () => keyed;
}

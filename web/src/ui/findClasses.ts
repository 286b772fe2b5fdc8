import { project } from "../state/project.svelte";

/** How well a class fits what was typed, from best to worst. */
export const Fit = { name: 0, otherName: 1, start: 2, wordStarts: 3, inside: 4 } as const;

const wordsOf = (text: string) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .split(/[\s_]+/)
    .filter(Boolean);

function fitOf(name: string, typed: string[]): number | undefined {
  const own = wordsOf(name);
  const spoken = project.spoken(name);
  // As on the server, case, spaces and underscores do not matter, and an old name still counts.
  const key = (words: string[]) => words.join(" ").replace(/(?<!\d) | (?!\d)/g, "");
  const others = [spoken, ...(project.classes[project.classNumber(name)]?.aliases ?? [])];
  const words = [...own, ...wordsOf(spoken)];
  if (key(own) === key(typed)) return Fit.name;
  if (others.some((other) => key(wordsOf(other)) === key(typed))) return Fit.otherName;
  if (key(own).startsWith(key(typed))) return Fit.start;
  if (typed.every((part) => words.some((word) => word.startsWith(part)))) return Fit.wordStarts;
  if (typed.every((part) => words.some((word) => word.includes(part)))) return Fit.inside;
}

/** The names that fit what was typed: the best first, and otherwise in the order given. */
export function findClasses(names: string[], typed: string): { name: string; fit: number }[] {
  const words = wordsOf(typed);
  return names
    .flatMap((name) => {
      const fit = words.length ? fitOf(name, words) : Fit.start;
      return fit === undefined ? [] : [{ name, fit }];
    })
    .sort((a, b) => a.fit - b.fit);
}

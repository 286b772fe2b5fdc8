/** Fits the names of classes into the heads of narrow columns, so that no two read alike. */
import { group, max, sort, sum } from "d3-array";

const LINE = 12;
const MOST_LINES = 4;
const NARROWEST = 32;

export interface Headings {
  /** For each column: its lines of text, and its least width. */
  lines: string[][];
  widths: number[];
  /** Whether the lines run upwards, and the height that they need. */
  turned: boolean;
  height: number;
}

/** About how many pixels a text takes, erring on the wide side. */
const pixels = (text: string) =>
  sum([...text], (c) => (/[mwMW\u2e80-\u{10ffff}]/u.test(c) ? 11 : /\p{Lu}|…/u.test(c) ? 8 : 6.2));

const cut = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

function sharedStart(one: string, other = ""): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

/**
 * Each name in `length` characters. One that begins like another loses its middle, so as to keep
 * the word where they part. Names that would still read alike are left whole.
 */
export function abbreviations(names: string[], length: number): Map<string, string> {
  const sorted = sort(names);
  const brief = sorted.map((name, i) => {
    const parting = Math.max(sharedStart(name, sorted[i - 1]), sharedStart(name, sorted[i + 1]));
    if (name.length <= length || parting < length - 3) return cut(name, length);
    const word = name.slice(0, parting).search(/[^_\s-]*$/);
    const tail = name.slice(Math.max(word, parting - Math.floor(length / 3)));
    const head = Math.min(length - 2, Math.max(Math.floor(length / 3), length - 1 - tail.length));
    return cut(`${name.slice(0, head)}…${tail}`, length);
  });
  const readings = group(brief, (text) => text);
  return new Map(
    sorted.map((name, i) => [name, readings.get(brief[i])!.length > 1 ? name : brief[i]]),
  );
}

function wrap(words: string[], characters: number): string[][] {
  const lines: string[][] = [];
  for (const word of words) {
    const last = lines.at(-1);
    if (last && (last.join("") + word).trim().length <= characters) last.push(word);
    else lines.push([word]);
  }
  return lines;
}

/** A name over as many lines as it needs, broken between words where it can be. */
function nameLines(name: string, characters: number): string[] {
  const pieces = new RegExp(`.{1,${characters}}`, "gsu");
  const words = name.split(/(?<=[_\s+-])/).flatMap((word) => word.match(pieces) ?? []);
  return wrap(words, characters).map((line) => line.join("").trim());
}

function listLines(names: string[], characters: number): string[] {
  const lines = wrap(
    names.map((name) => `${name}, `),
    characters,
  );
  const texts = lines.flatMap((line, place) => {
    if (lines.length > MOST_LINES && place >= MOST_LINES - 1) return [];
    return line.length > 1
      ? line.join("").slice(0, -2)
      : nameLines(line[0].slice(0, -2), characters);
  });
  const rest = lines.length > MOST_LINES ? lines.slice(MOST_LINES - 1).flat().length : 0;
  return rest ? [...texts, `and ${rest} more`] : texts;
}

/** `room` is the width for all the columns, and `characters` the length of a line. */
export function headings(columns: string[][], room: number, characters: number): Headings {
  const [listed, alone] = [1, MOST_LINES - 1].map((lines) =>
    abbreviations(columns.flat(), lines * characters),
  );
  const lines = columns.map((names) =>
    names.length === 1
      ? nameLines(alone.get(names[0])!, characters)
      : listLines(
          names.map((name) => listed.get(name)!),
          characters,
        ),
  );
  const lengths = lines.map((texts) => max(texts, pixels)! + 6);
  const level = lengths.map((length) => Math.max(NARROWEST, length + 4));
  if (sum(level) <= room || level.every((width) => width === NARROWEST)) {
    const height = LINE * (max(lines, (texts) => texts.length) ?? 0);
    return { lines, widths: level, turned: false, height };
  }
  const widths = lines.map((texts) => Math.max(NARROWEST, (LINE + 2) * texts.length));
  return { lines, widths, turned: true, height: max(lengths)! };
}

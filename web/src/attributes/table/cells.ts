/** A value in full. One that came as a 32-bit float is shown without that format's noise. */
export function exact(value: number | null): string {
  if (value === null || Number.isInteger(value)) return `${value ?? ""}`;
  return `${+value.toPrecision(Math.fround(value) === value ? 7 : 15)}`;
}

/** A value for a narrow cell, which loses only decimals. */
export function brief(value: number | null): string {
  if (value === null) return "";
  return `${Math.abs(value) < 100 ? +value.toPrecision(3) : Math.round(value)}`;
}

/** The rows of cells that a spreadsheet puts on the clipboard. */
export const pastedBlock = (text: string) =>
  text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((line) => line.split("\t"));

import { expect, test } from "vitest";
import { abbreviations, headings } from "../src/learners/headings";

const NAMES = [
  "balance_not_updated_after_bank_transfer",
  "balance_not_updated_after_cheque_or_cash_deposit",
  "wrong_exchange_rate_for_cash_withdrawal",
  "TheSameLongBeginningWithoutAnyBreakA",
  "TheSameLongBeginningWithoutAnyBreakB",
  ...["north", "south"].flatMap((site) => [1, 2].map((n) => `camera_trap_station_${site}_${n}`)),
  "fox",
];

test("a name that begins like another keeps the word where they part", () => {
  const brief = abbreviations(NAMES, 17);
  expect(NAMES.slice(0, 3).map((name) => brief.get(name))).toEqual([
    "balan…bank_trans…",
    "balan…cheque_or_…",
    "wrong_exchange_r…",
  ]);
  expect(new Set(brief.values()).size).toBe(NAMES.length);
});

test("no two heads read alike, and no line is too long, whether alone or in a cluster", () => {
  for (const columns of [NAMES.map((name) => [name]), NAMES.map((name, i) => [name, `${i}`])]) {
    const { lines } = headings(columns, 300, 17);
    const firstNames = lines.map((texts) =>
      texts.join("").replace(/(, )?\d$/, (end) => (columns[0].length > 1 ? "" : end)),
    );
    expect(new Set(firstNames).size).toBe(NAMES.length);
    expect(lines.flat().filter((text) => text.length > 17)).toEqual([]);
  }
});

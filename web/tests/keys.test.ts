import { expect, onTestFinished, test, vi } from "vitest";
import { navigation, whenAsked } from "../src/state/navigation.svelte";
import { project } from "../src/state/project.svelte";
import { dispatch, takeTyping, useShortcuts } from "../src/state/shortcuts.svelte";
import { withKeys } from "../src/ui/classKeys.svelte";
import { findClasses, Fit } from "../src/ui/findClasses";
import { server } from "./server";
import { mounted } from "./setup.svelte";

addEventListener("keydown", dispatch);

function press(key: string, more: KeyboardEventInit = {}) {
  const event = new KeyboardEvent("keydown", { key, bubbles: true, ...more });
  document.activeElement!.dispatchEvent(event);
}

test("a letter is a shortcut, unless a field takes what is typed", () => {
  const run = vi.fn();
  mounted(() => useShortcuts("Test", [{ keys: ["S", "Delete"], label: "Run", run }]));
  press("s");
  press("s", { repeat: true });
  expect(run).toHaveBeenCalledTimes(1);

  const field = document.body.appendChild(document.createElement("input"));
  onTestFinished(takeTyping(field));
  press("Delete");
  press("ß", { altKey: true, code: "KeyS" });
  press("c", { ctrlKey: true });
  expect(document.activeElement).not.toBe(field);
  press("s");
  expect(document.activeElement).toBe(field);
  press("Delete");
  expect(run).toHaveBeenCalledTimes(3);
});

test.each([
  ["fox owl", "1 2"],
  ["seven Zero fox 1", "7 0 2 1"],
  ["fox 1080p 2 20", "3 4 - -"],
  ["1 one", "1 2"],
])("the classes %s are on the keys %s", (names, keys) => {
  expect(withKeys(names.split(" ")).map(({ key }) => key ?? "-")).toEqual(keys.split(" "));
});

test("what is asked for is begun once, by the view that does it", () => {
  const begin = vi.fn();
  navigation.ask("audit");
  mounted(() => whenAsked("audit", begin));
  mounted(() => whenAsked("audit", begin));
  expect([navigation.tab, begin.mock.calls.length]).toEqual(["trust", 1]);
});

test.each([
  ["Card Arrival", "card_arrival", Fit.name],
  ["cardarrival", "card_arrival", Fit.name],
  ["delivery", "card_arrival", Fit.otherName],
  ["card", "card_arrival", Fit.start],
  ["arr ca", "card_arrival", Fit.wordStarts],
  ["man", "woman", Fit.inside],
])("%s finds %s", async (typed, name, fit) => {
  server.change((state) => {
    state.classes = [
      { id: 5, name: "woman", aliases: [] },
      { id: 6, name: "card_arrival", aliases: ["delivery"] },
    ];
  });
  await project.sync();
  expect(findClasses(["woman", "card_arrival"], typed)).toEqual([{ name, fit }]);
});

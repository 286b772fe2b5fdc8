import { expect, test, vi } from "vitest";
import { ShownPredictions } from "../src/samples/shown.svelte";
import { bulk } from "../src/state/bulk.svelte";
import { inTurn, label, setAside, undo } from "../src/state/edits";
import { project } from "../src/state/project.svelte";
import { toasts } from "../src/state/toasts.svelte";
import { Wishes } from "../src/state/wishes.svelte";
import { server } from "./server";
import { mounted } from "./setup.svelte";

test("a label reaches its sample although the rows were numbered anew on the way", async () => {
  server.ready = [3, 7];
  await project.sync();
  server.ready = [1, 3, 5, 7];
  const work = vi.fn();
  await Promise.all([label([1], "fox"), label([0], "owl"), inTurn(work)]);
  expect(server.state.decided).toEqual({ 7: "fox", 3: "owl" });
  expect(work).not.toHaveBeenCalled();
  expect(toasts.current?.text).toBe("Not saved.");
});

test("an edit without rows is saved although more samples have been encoded", async () => {
  await label([0], "fox");
  server.ready = [0, 1];
  await undo();
  expect(server.state.decided).toEqual({});
});

test("a refusal is told, and the next edit's message does not hide it", async () => {
  server.refusal = "The disk is full.";
  expect(await label([0], "fox")).toBeUndefined();
  server.refusal = undefined;
  expect(await label([1], "fox")).toBeDefined();
  expect(toasts.current).toMatchObject({ detail: "The disk is full.", error: true });
});

test("a bulk edit asks only if it would overrule a decision", async () => {
  await label([0, 1], "fox");
  await label([1, 2], "fox");
  await setAside([3, 4]);
  await label([2], "owl");

  const saved = label([1, 2, 3, 5], "fox");
  expect(bulk.asking).toMatchObject({ shots: [2], junk: [3], open: [5] });
  bulk.asking!.answer([5]);
  await saved;
  const cancelled = setAside([0, 6]);
  bulk.asking!.answer([]);
  expect(await cancelled).toBeUndefined();
  expect(Object.values(server.state.decided)).toEqual("fox fox owl junk junk fox".split(" "));
});

test.each([
  [undefined, 1, 2],
  ["slow", 2, 3],
  ["fast", 3, 5],
])("a control that repeats %s", async (repeats, whileSaving, afterwards) => {
  const button = document.body.appendChild(document.createElement("button"));
  if (repeats) button.dataset.repeats = repeats;
  const edits: Promise<unknown>[] = [];
  button.addEventListener("click", () => edits.push(label([edits.length], "fox")));
  const click = (detail: number) =>
    button.dispatchEvent(new MouseEvent("click", { detail, bubbles: true }));

  [1, 2, 1].forEach(click);
  expect(edits).toHaveLength(whileSaving);
  await Promise.all(edits);
  [2, 1].forEach(click);
  expect(edits).toHaveLength(afterwards);
  await Promise.all(edits);
});

test("a wish shows until the view's answer holds it", async () => {
  let shown = project.revision;
  const wishes = new Wishes<number, string>(() => shown);
  await wishes.make(0, "fox", label([0], "fox"));
  expect(wishes.get(0)).toBe("fox");
  shown = project.revision;
  expect(wishes.get(0)).toBeUndefined();
});

test("a card keeps the class that it showed, under its present name", async () => {
  const shown = mounted(() => new ShownPredictions());
  shown.keep(server.sample(0));
  server.predict = () => 1;
  server.change(({ classes }) => (classes[0].name = "vixen"));
  await project.sync();
  expect(shown.keep(server.sample(0)).likeliest[0].label).toBe("vixen");
  expect([0, 2].map((row) => shown.classOf(row))).toEqual(["vixen", "owl"]);
  expect(shown.outdated([0, 1, 2])).toEqual([0]);
  shown.forget();
  expect(shown.classOf(0)).toBe("owl");
});

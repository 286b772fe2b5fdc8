import { flushSync } from "svelte";
import { expect, test } from "vitest";
import { Queue } from "../src/label/queue.svelte";
import { Review } from "../src/label/review.svelte";
import { undo } from "../src/state/edits";
import { project } from "../src/state/project.svelte";
import { server } from "./server";
import { mounted, until } from "./setup.svelte";

async function shows(queue: Queue, id: number) {
  await until(() => {
    expect(queue.current?.id).toBe(`${id}`);
    expect(queue.decisions.every(({ saved }) => saved)).toBe(true);
  });
}

test("keys pressed before their samples appear are kept, in order", async () => {
  const queue = mounted(() => new Queue());
  queue.decide({ label: "owl" });
  queue.decide({ instead: "Skipped" });
  queue.decide(({ likeliest }) => ({ label: likeliest[0].label }));
  queue.decide({ instead: "Junk" });
  await shows(queue, 4);
  expect(server.state.decided).toEqual({ 0: "owl", 1: "skip", 2: "fox", 3: "junk" });
});

test("an undo is known by its step, although every edit has the same summary", async () => {
  const queue = mounted(() => new Queue());
  queue.decide({ label: "fox" });
  queue.decide({ instead: "Skipped" });
  await shows(queue, 2);
  server.change();
  await undo();
  flushSync();
  expect(queue.decisions).toHaveLength(2);
  await undo();
  await shows(queue, 1);

  void queue.undo();
  queue.decide({ label: "owl" });
  await until(() => expect(server.state.decided).toEqual({ 0: "owl" }));
  await shows(queue, 1);
});

test("the queue neither waits for a fit nor runs dry, and undo works meanwhile", async () => {
  server.ready = [...Array(80).keys()];
  await project.sync();
  const queue = mounted(() => new Queue());
  await shows(queue, 0);
  server.holdFit();
  for (let row = 1; row <= 40; row++) {
    queue.decide(row % 5 ? { label: "fox" } : { instead: "Skipped" });
    expect(queue.current?.row).toBe(row);
    await shows(queue, row);
  }
  expect(project.updating).toBe(true);
  await Promise.all([queue.undo(), queue.undo()]);
  expect([queue.current, ...queue.upcoming.slice(0, 3)].map((s) => s?.row)).toEqual([
    38, 39, 40, 41,
  ]);
  queue.decide({ label: "owl" });
  await shows(queue, 39);
  expect(Object.values(server.state.decided).slice(37)).toEqual(["fox", "owl"]);

  server.finishFit();
  await until(() => expect(project.updating).toBe(false));
  await until(() => expect(queue.decisions[0].changed).toBe(3));
  expect(queue.decisions[1].changed).toBeUndefined();
  expect(queue.current?.row).toBe(39);
});

test("an undone sample stays in view although the last fit has it as a shot", async () => {
  const queue = mounted(() => new Queue());
  queue.decide({ label: "fox" });
  await until(() => expect(project.predictions.flags[0]).toBe(1));
  server.holdFit();
  await queue.undo();
  flushSync();
  expect(queue.current?.row).toBe(0);
  server.finishFit();
  await until(() => expect(project.predictions.flags[0]).toBe(0));
  expect(queue.current?.row).toBe(0);
});

test("refused decisions stop the queue until they are sent again", async () => {
  const queue = mounted(() => new Queue());
  await shows(queue, 0);
  server.refusal = "The disk is full.";
  queue.decide({ label: "fox" });
  queue.decide({ label: "owl" });
  await until(() => expect(queue.refused).toHaveLength(2));
  expect(queue.refused[0].refusal).toBe("The disk is full.");
  queue.decide({ instead: "Junk" });
  server.refusal = undefined;
  queue.retry();
  await shows(queue, 2);
  expect(server.state.decided).toEqual({ 0: "fox", 1: "owl" });
});

test("undo takes back a refused label alone, whose sample stays when more are encoded", async () => {
  server.ready = [3, 5, 8];
  await project.sync();
  const queue = mounted(() => new Queue());
  queue.decide({ label: "owl" });
  await shows(queue, 5);
  server.refusal = "No.";
  queue.decide({ label: "fox" });
  await queue.undo();
  await shows(queue, 5);
  expect(server.state.decided).toEqual({ 3: "owl" });
  server.ready = [0, 3, 5, 8];
  await project.sync();
  expect(queue.current).toMatchObject({ id: "5", row: 2 });
});

test("a review pages on and back, and returns to a page that is undone", async () => {
  const review = mounted(() => new Review({ name: "fox", size: 2, order: "surest" }));
  const where = () => [review.passed, review.rows, review.ahead];
  review.next();
  review.toggle(4);
  await review.confirm();
  expect(where()).toEqual([[0, 2, 4], [8, 10], []]);

  await undo();
  flushSync();
  expect(where()).toEqual([
    [0, 2],
    [4, 6],
    [8, 10],
  ]);
  expect(review.ticked).toEqual([6]);
  review.back();
  server.predict = () => 0;
  server.change();
  await project.sync();
  expect(review.rows).toEqual([0, 2]);
  expect(review.ahead).toHaveLength(10);
});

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

test("a sample whose label is refused comes back, and stays when more are encoded", async () => {
  server.ready = [5, 8];
  await project.sync();
  const queue = mounted(() => new Queue());
  await shows(queue, 5);
  server.refusal = "No.";
  queue.decide({ label: "fox" });
  await shows(queue, 5);
  server.ready = [0, 1, 5, 8];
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

import { expect, test } from "vitest";
import { api, RAW } from "../src/api/client";
import { project } from "../src/state/project.svelte";
import { query, querySamples, rowless } from "../src/state/query.svelte";
import { selection } from "../src/state/selection.svelte";
import { server } from "./server";
import { mounted, until } from "./setup.svelte";

async function change(edit: Parameters<typeof server.change>[0]) {
  server.change(edit);
  await project.sync();
}

test("a class is followed through renames, their undoing and merges, until it is deleted", async () => {
  await change(({ classes }) => (classes[0].name = "vixen"));
  expect(project.presentName("fox")).toBe("vixen");
  await change(({ classes }) => (classes[0].name = "fox"));
  expect(project.presentName("vixen")).toBe("fox");
  await change((state) => (state.classes = [{ id: 1, name: "owl", aliases: ["fox"] }]));
  expect(project.presentName("vixen")).toBe("owl");
  await change((state) => (state.classes = []));
  expect(project.presentName("vixen")).toBeUndefined();
});

test("the selection follows its samples when more are encoded, but not into another source", async () => {
  server.ready = [2, 5, 9];
  await project.sync();
  selection.set([2, 0], { label: "picked" });
  server.ready = [1, 2, 3, 5, 8, 9];
  await project.sync();
  expect(selection.rows).toEqual([5, 1]);
  server.source = "edited";
  await project.sync();
  expect(selection.rows).toEqual([]);
});

test("a selection that is found late gives way to a later one", async () => {
  const finding = selection.setOnceFound(Promise.resolve([1]), { label: "slow" });
  selection.toggle(7);
  await finding;
  expect(selection.rows).toEqual([7]);
});

test("an empty array is an answer", async () => {
  const found = mounted(() => query(() => api.POST("/api/find", { body: { text: "x" }, ...RAW })));
  await until(() => expect(found.current?.byteLength).toBe(0));
});

test("an answer never holds rows of an earlier numbering", async () => {
  server.ready = [4, 6];
  await project.sync();
  const [found, samples, overview] = mounted(
    () =>
      [
        query(() => api.POST("/api/find", { body: {}, ...RAW })),
        querySamples(() => [1]),
        query(() => api.GET("/api/overview"), { renumber: rowless }),
      ] as const,
  );
  await until(() => expect(found.current && samples.current && overview.current).toBeTruthy());

  server.ready = [0, 4, 5, 6];
  await project.sync();
  expect(found.current).toBeUndefined();
  expect(samples.current).toMatchObject([{ id: "6", row: 3 }]);
  expect(overview.current).toBeDefined();
  await until(() => expect(found.current?.byteLength).toBe(16));
});

// The API client takes `fetch` when it is made, so the stand-in comes first.
import { restartServer } from "./server";

import { flushSync } from "svelte";
import { beforeEach, onTestFinished, vi } from "vitest";
import { project } from "../src/state/project.svelte";
import { toasts } from "../src/state/toasts.svelte";

beforeEach(async () => {
  restartServer();
  toasts.dismiss();
  await project.sync();
});

/** Wait until an assertion holds. */
export const until = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** Run `setUp` as a component would, until the test ends. */
export function mounted<T>(setUp: () => T): T {
  let made: T;
  onTestFinished($effect.root(() => void (made = setUp())));
  flushSync();
  return made!;
}

import { SvelteSet } from "svelte/reactivity";
import { body, type Answer, type ApiError } from "../api/client";
import { download } from "../ui/download";
import { noteEdit } from "./clicks";
import { toasts } from "./toasts.svelte";

/** The files that the server is writing. */
export const preparing = new SvelteSet<{ name: string }>();

/** Save the file that a route answers with; request it with `FILE`. */
export async function save(answer: Answer<Blob>, name: string) {
  const file = { name };
  preparing.add(file);
  const saved = body(answer).then(
    (content) => download(content, name),
    (error: ApiError) => toasts.show({ text: "Not exported.", detail: error.message, error: true }),
  );
  noteEdit(saved);
  await saved;
  preparing.delete(file);
}

import { on } from "svelte/events";
import { redo, undo } from "../state/edits";

/**
 * An attachment for an input that shows a saved value, but never over what is being typed.
 * After a change the saved value returns, unless `commit` says that a new one is on its way.
 *
 * Escape and Ctrl+Z drop what is being typed. With nothing typed, Ctrl+Z undoes the last edit:
 * the browser's own undo would bring back the old text and leave the new value saved.
 */
export function field(saved: () => string, commit: (input: HTMLInputElement) => unknown) {
  return (input: HTMLInputElement) => {
    const text = $derived(saved());
    let typing = false;

    function show(value: string) {
      if (!typing) input.value = value;
    }

    function drop() {
      typing = false;
      show(text);
    }

    $effect(() => show(text));
    on(input, "input", () => (typing = true));
    on(input, "change", async () => {
      if (!typing) return;
      typing = false;
      if (!(await commit(input))) show(text);
    });
    // Typing that ends where it began fires no change.
    on(input, "blur", () => typing && drop());
    on(input, "keydown", (event) => {
      const letter = event.ctrlKey || event.metaKey ? event.key.toUpperCase() : "";
      if (!(letter === "Z" || letter === "Y" || (typing && event.key === "Escape"))) return;
      event.preventDefault();
      if (!typing) return void (letter === "Z" && !event.shiftKey ? undo() : redo());
      drop();
      input.select();
    });
  };
}

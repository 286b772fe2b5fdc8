/**
 * Makes a double click one edit. Its second click would repeat the edit, or land on whatever took
 * the control's place. A control also ignores clicks while its edit is being saved.
 *
 * A control, or an element around it, opts out with `data-repeats`: "slow" if it can be used again
 * while saving, and "fast" if even the clicks of a double click each count.
 */

const saving = new Set<Element>();
/** The control whose click is being handled. */
let control: Element | undefined;
/** Whether the last click that went through began an edit. */
let edited = false;

function screen(event: MouseEvent) {
  const target = event.target as Element;
  const clicked = target.closest("button") ?? target;
  const repeats = target.closest("[data-repeats]")?.getAttribute("data-repeats");
  const doubled = event.detail > 1 && edited && repeats !== "fast";
  if (doubled || (saving.has(clicked) && !repeats)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "click") {
    [control, edited] = [clicked, false];
    setTimeout(() => (control = undefined));
  }
}

addEventListener("click", screen, true);
addEventListener("dblclick", screen, true);
addEventListener("keydown", () => (control = undefined), true);

/** Say that an edit begins, which is the doing of the click in hand if there is one. */
export function noteEdit(done: Promise<unknown>) {
  const cause = control;
  if (!cause) return;
  edited = true;
  saving.add(cause);
  void done.finally(() => saving.delete(cause));
}

<!-- @component A button that opens a floating panel, of `MenuItem`s or of anything else. -->
<script lang="ts">
  import type { Placement } from "@floating-ui/dom";
  import type { Snippet } from "svelte";
  import { anchor } from "./anchor";
  import Button, { type ButtonProps } from "./Button.svelte";

  interface Props extends Omit<ButtonProps, "children"> {
    label?: string;
    placement?: Placement;
    /** Given a function that closes the panel. Rendered only while it is open. */
    children: Snippet<[() => void]>;
  }
  let { label, placement = "bottom-end", children, ...button }: Props = $props();

  const id = $props.id();
  let open = $state(false);
  let panel: HTMLElement;

  const controls = () => [...panel.querySelectorAll<HTMLElement>(":enabled, a[href]")];

  $effect(() => {
    if (!open) return;
    // After a real click this runs before the panel is shown, when only `autofocus` has an effect.
    const [first] = controls();
    first?.setAttribute("autofocus", "");
    first?.focus({ preventScroll: true });
    // A card's menu goes beside the card, which the user still has to read.
    const card = panel.closest(".card");
    return anchor(card ?? panel.previousElementSibling!, panel, card ? "right-end" : placement);
  });

  function step(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || !(event.target as Element).matches("button, a")) return;
    event.preventDefault();
    const all = controls();
    all.at((all.indexOf(event.target as HTMLElement) + by) % all.length)?.focus();
  }
</script>

{#snippet text()}{label}{/snippet}

<Button {...button} popovertarget={id} children={label ? text : undefined} />
<div
  {id}
  bind:this={panel}
  class="floating"
  popover
  role="dialog"
  tabindex="-1"
  aria-label={label ?? button.tip}
  onbeforetoggle={(event) => (open = event.newState === "open")}
  onkeydown={step}
>
  {#if open}{@render children(() => panel.hidePopover())}{/if}
</div>

<style>
  div {
    min-width: 180px;
    max-width: calc(100vw - 16px);
    padding: 4px;
    font-size: var(--body);
    font-weight: 400;
    text-align: start;
    white-space: normal;
  }
</style>

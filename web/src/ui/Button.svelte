<script lang="ts" module>
  import type { LucideIcon } from "@lucide/svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";

  export interface ButtonProps extends HTMLButtonAttributes {
    icon?: LucideIcon;
    /** The tooltip, and the accessible name of a button that shows only an icon. */
    tip?: string;
    kind?: "plain" | "primary" | "quiet" | "danger";
    small?: boolean;
    /** Set for a button that toggles. */
    pressed?: boolean;
    /** A key to show on the button. */
    shortcut?: string;
  }
</script>

<script lang="ts">
  import { asPressed } from "../state/shortcuts.svelte";

  let {
    icon: Icon,
    tip,
    kind,
    small,
    pressed,
    shortcut,
    children,
    ...rest
  }: ButtonProps = $props();
</script>

<button
  type="button"
  class={[kind ?? (children ? "plain" : "quiet"), { compact: small, square: !children }]}
  data-tip={tip}
  aria-label={children ? undefined : tip}
  aria-pressed={pressed}
  {...rest}
>
  {#if Icon}<Icon size={small ? 13 : 15} aria-hidden="true" />{/if}
  {@render children?.()}
  {#if shortcut}<kbd aria-hidden="true">{asPressed(shortcut)}</kbd>{/if}
</button>

<style>
  button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    height: var(--control);
    padding: 0 10px;
    border: 1px solid transparent;
    border-radius: var(--radius);
    font-weight: 500;
    white-space: nowrap;
  }
  .compact {
    --control: 24px;
    gap: 4px;
    padding: 0 7px;
    font-size: var(--small);
  }
  .square {
    width: var(--control);
    padding: 0;
  }
  .plain,
  .danger {
    border-color: var(--border-strong);
    background: var(--panel);
  }
  .danger {
    color: var(--bad);
  }
  .quiet {
    color: var(--muted);
  }
  button:hover:enabled,
  button[aria-pressed="true"] {
    background: var(--hover);
  }
  .quiet:hover:enabled,
  .quiet[aria-pressed="true"] {
    color: var(--text);
  }
  button.primary,
  button.primary:hover:enabled {
    background: var(--text);
    color: var(--panel);
  }
  .primary:hover:enabled {
    opacity: 0.88;
  }
  .primary:focus-visible {
    outline-offset: 1px;
  }
  button:disabled {
    opacity: 0.4;
  }
</style>

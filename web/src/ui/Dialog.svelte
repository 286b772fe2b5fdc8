<!-- @component A modal window, open for as long as it is mounted. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import type { Snippet } from "svelte";
  import { toasts } from "../state/toasts.svelte";
  import Button from "./Button.svelte";

  interface Props {
    title: string;
    width?: number;
    onclose: () => void;
    children: Snippet;
    footer?: Snippet;
  }
  let { title, width = 480, onclose, children, footer }: Props = $props();

  /** The status bar is behind the backdrop, so what fails while this is open is told here. */
  const earlier = toasts.current;
  const failure = $derived(toasts.current !== earlier && toasts.current?.error && toasts.current);

  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    dialog.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    return () => document.activeElement === document.body && opener?.focus();
  }

  /** The browser tells of a closing a moment late, when the next dialog may already be open. */
  function closed({ currentTarget }: { currentTarget: HTMLDialogElement }) {
    if (currentTarget.isConnected) onclose();
  }
</script>

<dialog
  class="floating"
  aria-label={title}
  closedby="any"
  style:width="{width}px"
  oncancel={onclose}
  onclose={closed}
  {@attach show}
>
  <div class="toolbar">
    <h2 class="grow truncate">{title}</h2>
    <Button icon={X} aria-label="Close" onclick={onclose} />
  </div>
  <div class="content stack scroll">{@render children()}</div>
  {#if failure}<p role="alert"><strong>{failure.text}</strong> {failure.detail}</p>{/if}
  {#if footer}<div class="footer row">{@render footer()}</div>{/if}
</dialog>

<style>
  dialog {
    inset: 0;
    max-width: calc(100vw - 32px);
    max-height: calc(100vh - 48px);
    margin: auto;
    padding: 0;
    background: var(--panel);
  }
  dialog[open] {
    display: flex;
    flex-direction: column;
  }
  dialog::backdrop {
    background: rgb(10 12 16 / 0.45);
  }
  .toolbar {
    padding-left: 16px;
  }
  h2 {
    font-size: var(--large);
  }
  .content {
    gap: 12px;
    padding: 16px;
  }
  p {
    flex: none;
    padding: 8px 16px;
    background: var(--bad);
    color: var(--panel);
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
  .footer {
    justify-content: flex-end;
    padding: 10px 16px;
    border-top: 1px solid var(--border);
  }
</style>

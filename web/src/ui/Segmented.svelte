<!-- @component One choice among a few, all in sight. -->
<script lang="ts" generics="T">
  interface Props {
    label: string;
    options: readonly { value: T; label: string; tip?: string; disabled?: boolean }[];
    value: T;
  }
  let { label, options, value = $bindable() }: Props = $props();
</script>

<div role="group" aria-label={label}>
  {#each options as option (option.value)}
    <button
      type="button"
      aria-pressed={option.value === value}
      data-tip={option.tip}
      disabled={option.disabled}
      onclick={() => (value = option.value)}
    >
      {option.label}
    </button>
  {/each}
</div>

<style>
  div {
    display: inline-flex;
    flex: none;
    height: var(--control);
    padding: 2px;
    border-radius: 7px;
    background: var(--hover);
  }
  button {
    padding: 0 10px;
    border-radius: 5px;
    color: var(--muted);
    font-weight: 500;
    white-space: nowrap;
  }
  button:disabled {
    opacity: 0.4;
  }
  button[aria-pressed="true"] {
    background: var(--panel);
    box-shadow: 0 1px 2px rgb(0 0 0 / 0.14);
    color: var(--text);
  }
</style>

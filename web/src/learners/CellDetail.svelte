<!-- @component An open cell: its bar at full size, and the confidence histogram. -->
<script lang="ts">
  import { count, decimal } from "../ui/format";
  import { describe, isSelected, selectBar } from "./actions.svelte";
  import Histogram from "./Histogram.svelte";
  import {
    barOf,
    length,
    PART_NAMES,
    PARTS,
    selectedTotal,
    total,
    type Counts,
    type Lane,
  } from "./lanes";
  import PartMark from "./PartMark.svelte";
  import StackedBar from "./StackedBar.svelte";

  let { counts, row, column }: { counts: Counts; row: Lane; column: Lane } = $props();

  const stack = $derived(counts.parts(row, column));
  const confidence = $derived(counts.confidence(column));
</script>

<div class="detail">
  <div class="parts small" role="group" aria-label="Who predicts it">
    <StackedBar
      {stack}
      scale={length(stack) || 1}
      height={16}
      onpick={(part) => selectBar(barOf(row, column, part))}
    />
    {#each PARTS as part (part)}
      {const bar = $derived(barOf(row, column, part))}
      <button
        class="row"
        aria-pressed={isSelected(bar)}
        data-tip="Select the samples {describe(bar)}."
        disabled={!total(stack[part])}
        onclick={() => selectBar(bar)}
      >
        <PartMark {part} />
        <span class="grow truncate">{PART_NAMES[part]}</span>
        {#if counts.selected}
          <span class="number muted">{count(selectedTotal(stack[part]))} selected of</span>
        {/if}
        <span class="number">{count(total(stack[part]))}</span>
      </button>
    {/each}
    {#if confidence !== undefined}
      <p class="row muted">
        <span class="grow truncate">The ensemble's mean confidence</span>
        <span class="number">{decimal(confidence)}</span>
      </p>
    {/if}
  </div>
  <Histogram {counts} {row} {column} />
</div>

<style>
  .detail {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(220px, 1fr));
    gap: 8px 20px;
  }
  .parts {
    display: flex;
    flex-direction: column;
    justify-content: space-between;
    padding-top: 2px;
  }
  .parts > :global(svg) {
    margin-bottom: 4px;
  }
  button,
  p {
    margin: 0 -4px;
    padding: 2px 4px;
    border-radius: 4px;
  }
  button:hover:enabled,
  button[aria-pressed="true"] {
    background: var(--hover);
  }
</style>

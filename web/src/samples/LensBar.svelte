<!-- @component Says whose influence or coverage the map shows, and selects the samples concerned. -->
<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import Shuffle from "@lucide/svelte/icons/shuffle";
  import X from "@lucide/svelte/icons/x";
  import { rowsWhere } from "../state/rows";
  import { selection } from "../state/selection.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import { count, plural } from "../ui/format";
  import type { Lens } from "./lens.svelte";

  let { lens }: { lens: Lens } = $props();

  const SIDES = [
    { sign: 1, icon: ArrowUp, word: "surer" },
    { sign: -1, icon: ArrowDown, word: "less sure" },
  ];

  function moved(sign: number): number[] {
    if (!lens.influence) return [];
    const { change, threshold } = lens.influence;
    const rows = rowsWhere(change, (value) => sign * value >= threshold);
    return rows.sort((a, b) => sign * (change[b] - change[a]));
  }

  const decided = $derived(rowsWhere(lens.influence?.decided ?? [], Boolean));
</script>

{#if lens.coverage || lens.learner}
  <div class="row small" role="group" aria-label={lens.coverage ? "Coverage" : "Influence"}>
    {#if lens.waiting}<Busy />{/if}
    {#if lens.coverage}
      {const { rows } = $derived(lens.coverage)}
      <span class="truncate">
        This shot covers <strong>{plural(rows.length, "sample")}</strong>
      </span>
      <Button
        small
        data-unsaved
        disabled={!rows.length}
        onclick={() => selection.set(rows, { label: "that the shot covers" })}
      >
        Select them
      </Button>
      <Button
        icon={X}
        small
        data-unsaved
        tip="Stop showing its coverage"
        onclick={selection.clear}
      />
    {:else if lens.learner}
      {const { name, on } = $derived(lens.learner)}
      <span class="truncate"><strong>{name}</strong> {on ? "makes" : "would make"} the model</span>
      {#each SIDES as { sign, icon, word } (sign)}
        {const rows = $derived(moved(sign))}
        <Button
          {icon}
          small
          tip="Select the samples where it moves the confidence by {lens.threshold} or more"
          disabled={!rows.length}
          onclick={() => selection.set(rows, { label: `where ${name} makes the model ${word}` })}
        >
          {word} of {count(rows.length)}
        </Button>
      {/each}
      <Button
        icon={Shuffle}
        small
        tip="Select the samples that get another class if it is switched {on ? 'off' : 'on'}"
        disabled={!decided.length}
        onclick={() =>
          selection.set(decided, {
            label: `that get another class ${on ? "without" : "with"} ${name}`,
          })}
      >
        changes {count(decided.length)}
      </Button>
      <Button
        icon={X}
        small
        data-unsaved
        tip="Stop showing its influence"
        onclick={() => (selection.learner = undefined)}
      />
    {/if}
  </div>
{/if}

<style>
  div {
    position: absolute;
    top: 4px;
    right: 8px;
    max-width: calc(100% - 56px);
    padding: 2px 2px 2px 10px;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--panel);
  }
</style>

<!-- @component The open cell, or the learner whose influence is on the map. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { selection } from "../state/selection.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { listed, percent, plural } from "../ui/format";
  import { asFitted, view } from "./actions.svelte";
  import CellDetail from "./CellDetail.svelte";
  import { type Counts, type Lane } from "./lanes";
  import WeightControls from "./WeightControls.svelte";

  let { counts, rows, columns }: { counts: Counts; rows: Lane[]; columns: Lane[] } = $props();

  const MOST_CHIPS = 2;

  const row = $derived(rows.find(({ key }) => key === view.opened?.row));
  const column = $derived(row && columns.find(({ key }) => key === view.opened?.column));
  const names = $derived(column ? row!.names : selection.learner ? [selection.learner] : []);
  const learner = $derived(
    names.length === 1
      ? counts.matrix.learners.map(asFitted).find(({ name }) => name === names[0])
      : undefined,
  );

  function close() {
    view.opened = selection.learner = undefined;
  }
</script>

{#if column || learner}
  <section class="stack" aria-label="Learner in focus">
    <div class="row">
      <h3 class="truncate">{learner ? learner.name : `Any of ${listed(names, 2)}`}</h3>
      {#if column}
        <span class="muted">on</span>
        {#if column.names.length > MOST_CHIPS}
          <span data-tip={listed(column.names, 40)}>{plural(column.names.length, "class")}</span>
        {:else}
          {#each column.names as name (name)}<ClassChip {name} />{/each}
        {/if}
      {:else if learner}
        <span class="muted truncate">
          {learner.on ? `has ${percent(learner.share)} of the say` : "is off"}
        </span>
      {/if}
      <span class="grow"></span>
      <Button icon={X} small tip="Close" data-unsaved onclick={close} />
    </div>
    {#if row && column}<CellDetail {counts} {row} {column} />{/if}
    {#if learner}{#key learner.name}<WeightControls {learner} />{/key}{/if}
  </section>
{:else}
  <p class="small muted" data-unsaved>
    Click a bar to select its samples and open its cell, or a learner to see its influence.
  </p>
{/if}

<style>
  section,
  p {
    flex: none;
    gap: 5px;
    padding: 6px 12px 8px;
    border-top: 1px solid var(--border);
    background: var(--sunken);
  }
  h3 {
    flex: none;
    max-width: 55%;
  }
</style>

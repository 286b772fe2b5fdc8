<!-- @component What the user should know of the table. It goes below a view, to move nothing. -->
<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import { plural } from "../ui/format";
  import ResetWeights from "./ResetWeights.svelte";
  import { getSheet } from "./sheet.svelte";

  let { open = false }: { open?: boolean } = $props();

  const sheet = getSheet();
  const { obstacle, notes, takes_answers } = $derived(sheet.summary);
  const remedy = $derived(takes_answers ? " Or teach an attribute under Words." : "");
  const all = $derived(obstacle ? [obstacle + remedy, ...notes] : notes);
</script>

{#if all.length}
  <div class="notes small" role="note">
    <details bind:open>
      <summary class="truncate">
        <TriangleAlert size={13} color="var(--warning)" aria-hidden="true" />
        <strong>{plural(all.length, "note")} on the table</strong>
        {#if !open}{all[0]}{/if}
      </summary>
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
      <ul class="scroll" tabindex="0">
        {#each all as note, place (place)}<li>{note}</li>{/each}
      </ul>
    </details>
    {#if obstacle}<ResetWeights />{/if}
  </div>
{/if}

<style>
  .notes {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: start;
    padding: 6px 12px;
    border-top: 1px solid var(--border);
    background: var(--sunken);
  }
  summary {
    cursor: pointer;
  }
  summary :global(svg) {
    display: inline;
    vertical-align: -2px;
  }
  ul {
    max-height: 18vh;
    margin-top: 2px;
    padding-left: 28px;
    list-style: disc;
  }
</style>

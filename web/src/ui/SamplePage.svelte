<!-- @component Fetches one page of a `SampleGrid`, and keeps it fresh. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Sample } from "../api/schema";
  import { querySamples } from "../state/query.svelte";

  let { rows, card }: { rows: number[]; card: Snippet<[Sample]> } = $props();

  const samples = querySamples(() => rows);
</script>

{#each samples.current ?? [] as sample (sample.id)}
  {@render card(sample)}
{:else}
  {#each rows as row (row)}<div></div>{/each}
{/each}

<style>
  div {
    min-height: calc(var(--content-height, 78px) + 34px);
    border-radius: var(--radius);
    background: var(--sunken);
  }
</style>

<!-- @component What was just decided, and what comes next. -->
<script lang="ts">
  import { project } from "../state/project.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { count } from "../ui/format";
  import SampleCard from "../ui/SampleCard.svelte";
  import type { Queue } from "./queue.svelte";

  let { queue }: { queue: Queue } = $props();

  const SHOWN = 12;
</script>

<div class="strip" style:--width="{project.overview.has_images ? 88 : 160}px">
  <section aria-label="Just decided">
    <h3 class="small muted">Just decided</h3>
    <div class="cards">
      {#each queue.decisions.slice(0, SHOWN) as decision (decision)}
        {const { sample, verdict, saved, changed, refusal } = $derived(decision)}
        <SampleCard {sample}>
          {#snippet caption()}
            {#if "label" in verdict}<ClassChip
                name={project.presentName(verdict.label) ?? verdict.label}
                brief
              />{:else}{verdict.instead}{/if}
            {#if refusal}
              <span class="refused truncate" data-tip={refusal}>Not saved</span>
            {:else if changed === undefined}
              <span class="muted truncate">{saved ? "Saved" : "Saving…"}</span>
            {:else}
              <span
                class="muted truncate"
                data-tip="How many predictions this changed, with any just before it that show no count"
              >
                {count(changed)} changed
              </span>
            {/if}
          {/snippet}
        </SampleCard>
      {:else}
        <p class="muted">Your labels appear here, with how many predictions each one changed.</p>
      {/each}
    </div>
  </section>
  <section aria-label="Up next">
    <h3
      class="small muted"
      data-tip="The samples that would teach the model most, chosen afresh as you label"
    >
      Up next
    </h3>
    <div class="cards">
      {#each queue.upcoming.slice(0, SHOWN) as sample (sample.id)}
        <SampleCard {sample} onclick={() => (queue.current = sample)} />
      {/each}
    </div>
  </section>
</div>

<style>
  .strip {
    --content-height: 59px;
    display: grid;
    flex: none;
    grid-template-columns: 1fr 1fr;
    border-top: 1px solid var(--border);
  }
  section {
    min-width: 0;
    padding: 6px 12px 10px;
  }
  section + section {
    border-left: 1px solid var(--border);
  }
  /* Cards with no room wrap out of sight, rather than being cut. */
  .cards {
    display: grid;
    grid-auto-rows: 104px;
    grid-template-columns: repeat(auto-fill, minmax(var(--width), 1fr));
    gap: 6px;
    height: 104px;
    margin-top: 4px;
    overflow: hidden;
  }
  .refused {
    color: var(--bad);
  }
  p {
    grid-column: 1 / -1;
  }
</style>

<!-- @component Groups of near-duplicates, to label together. -->
<script lang="ts">
  import ShieldCheck from "@lucide/svelte/icons/shield-check";
  import { api } from "../api/client";
  import { query } from "../state/query.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { plural } from "../ui/format";
  import Answered from "./Answered.svelte";
  import GroupStrip from "./GroupStrip.svelte";

  const PAGE = 10;
  let shown = $state(PAGE);
  const duplicates = query(() => api.GET("/api/doubts/duplicates"), { eager: true });
</script>

<Answered query={duplicates}>
  {#snippet children({ groups, total })}
    {#if total}
      <p class="toolbar muted">
        {plural(total, "group")}. Each is suggested once, and its members never vouch for each
        other.
      </p>
      <ul class="scroll grow">
        {#each groups.slice(0, shown) as { rows, labels } (rows[0])}
          <GroupStrip
            {rows}
            title={plural(rows.length, "near-duplicate")}
            origin="that are near-duplicates"
            action="Label together"
            first={labels}
          >
            {#snippet note()}
              {#if labels.length > 1}<span>Labels differ: {labels.join(", ")}</span>{/if}
            {/snippet}
          </GroupStrip>
        {/each}
        {#if shown < groups.length}
          <li><Button onclick={() => (shown += PAGE)}>Show more groups</Button></li>
        {/if}
      </ul>
    {:else}
      <EmptyState icon={ShieldCheck} title="No near-duplicates">
        Bursts of photos and repeated texts would be grouped here, to label together.
      </EmptyState>
    {/if}
  {/snippet}
</Answered>

<style>
  span {
    color: var(--bad);
  }
  li {
    padding: 12px;
  }
</style>

<!-- @component What each person said in a conflict. A click settles it their way. -->
<script lang="ts" module>
  import { api } from "../api/client";
  import type { Conflict, Settlement, Side } from "../api/schema";
  import { editRows } from "../state/edits";

  export const settle = (rows: number[], how: Settlement) =>
    editRows(rows, (rows) => api.POST("/api/conflicts/settle", { body: { rows, ...how } }));
</script>

<script lang="ts">
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { NO_CLASS } from "../ui/labelSets";

  let { conflict }: { conflict: Conflict } = $props();

  const words = ({ yes, no }: Side) =>
    [...yes, ...no.map((name) => `not ${name}`)].join(", ") || NO_CLASS;
</script>

<ul class="stack">
  {#each conflict.sides as side (side.by)}
    <li class="row">
      <div class="grow">
        <div class="row muted">
          <span class="truncate">{side.by}</span>
          {#if side.in_use}
            <span class="used" data-tip="The project goes by this until the conflict is settled">
              · in use
            </span>
          {/if}
        </div>
        {#each side.yes as name (name)}<div class="row"><ClassChip {name} brief /></div>{/each}
        {#each side.no as name (name)}<div class="row">not <ClassChip {name} brief /></div>{/each}
        {#if !side.yes.length && !side.no.length}<div>{NO_CLASS}</div>{/if}
      </div>
      <Button
        small
        aria-label="Keep {side.by}’s: {words(side)}"
        tip="Settle it as {words(side)}"
        onclick={() => settle([conflict.row], { side: side.by })}
      >
        Keep
      </Button>
    </li>
  {/each}
</ul>

<style>
  ul {
    gap: 6px;
  }
  .used {
    flex: none;
  }
</style>

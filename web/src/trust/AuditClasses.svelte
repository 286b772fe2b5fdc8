<!-- @component Each class's precision and recall in an audit, with their intervals. -->
<script lang="ts">
  import type { ClassAudit, Share } from "../api/schema";
  import { project } from "../state/project.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { percent } from "../ui/format";

  let { classes }: { classes: ClassAudit[] } = $props();

  const met = $derived(classes.filter(({ precision, recall }) => precision.of || recall.of));
</script>

{#snippet interval({ right, of, low, high }: Share, colour: string)}
  {#if of}
    <span
      class="row"
      data-tip="{right} of {of} right; very likely between {percent(low)} and {percent(high)}"
    >
      <span class="figure number">{percent(right / of)}</span>
      <svg class="grow" height="12" aria-hidden="true">
        <line x2="100%" y1="6" y2="6" stroke="var(--border)" />
        <line class="range" x1="{100 * low}%" x2="{100 * high}%" y1="6" y2="6" stroke={colour} />
        <circle cx="{(100 * right) / of}%" cy="6" r="3.5" fill={colour} />
      </svg>
      <span class="tally number small muted">{right}/{of}</span>
    </span>
  {:else}
    <span class="small muted">none in the audit</span>
  {/if}
{/snippet}

<table>
  <caption>
    <h3>By class</h3>
    <span class="small muted">
      The dot is the share that was right, and the band its 95% interval, on a scale from 0 to 100%.
      {#if met.length < classes.length}The audit met {met.length} of {classes.length} classes.{/if}
    </span>
  </caption>
  <thead>
    <tr>
      <th>Class</th>
      <th data-tip="Of the samples predicted to be of this class, how many were">Precision</th>
      <th data-tip="Of the samples of this class, how many were predicted so">Recall</th>
    </tr>
  </thead>
  <tbody>
    {#each met as { name, precision, recall } (name)}
      <tr>
        <td><span class="row"><ClassChip {name} /></span></td>
        <td>{@render interval(precision, project.colour(name))}</td>
        <td>{@render interval(recall, project.colour(name))}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    table-layout: fixed;
  }
  caption {
    padding-bottom: 4px;
    text-align: left;
  }
  .figure {
    flex: none;
    width: 36px;
  }
  .tally {
    flex: none;
    min-width: 48px;
  }
  svg {
    flex: 1;
    overflow: visible;
  }
  .range {
    opacity: 0.35;
    stroke-width: 7;
  }
</style>

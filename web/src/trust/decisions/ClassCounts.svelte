<!-- @component How many samples each class has, as the audits correct the predictions. -->
<script lang="ts">
  import { max } from "d3-array";
  import { api, FILE } from "../../api/client";
  import { save } from "../../state/downloads.svelte";
  import { project } from "../../state/project.svelte";
  import { query, rowless } from "../../state/query.svelte";
  import Button from "../../ui/Button.svelte";
  import ClassChip from "../../ui/ClassChip.svelte";
  import { count, plural } from "../../ui/format";

  const PAGE = 200;
  let by_column = $state<string>();
  let listed = $state(PAGE);

  const answer = query(() => api.GET("/api/counts", { params: { query: { by_column } } }), {
    renumber: rowless,
  });
  const counts = $derived(answer.current?.counts ?? []);
  const inParts = $derived(counts.some(({ part }) => part !== null));
  const most = $derived(max(counts, ({ high }) => high) || 1);
  const at = (n: number) => `${(100 * n) / most}%`;

  function saveTable() {
    const params = { query: { by_column } };
    return save(api.GET("/api/export/counts", { params, ...FILE }), "counts.csv");
  }
</script>

{#if answer.error}
  <p class="muted">{answer.error}</p>
{:else if answer.current}
  {const { answers, caveat, columns } = $derived(answer.current)}
  <div class="stack">
    <div class="row">
      <h3 class="grow">How many of each are there?</h3>
      {#if columns.length}
        <select aria-label="Count by" bind:value={by_column}>
          <option value={undefined}>In all</option>
          {#each columns as column (column)}<option value={column}>By {column}</option>{/each}
        </select>
      {/if}
      <Button onclick={saveTable}>Export counts</Button>
    </div>
    <p class="muted">
      {#if answers}
        Counting predictions is biased, so {plural(answers, "random answer")} correct them. The dot is
        the estimate, and the band its 95% interval.
      {/if}
      {caveat}
    </p>
    <table>
      <thead>
        <tr>
          {#if inParts}<th class="truncate">{by_column}</th>{/if}
          <th>Class</th>
          <th class="number figure">Estimate</th>
          <th class="number">Very likely</th>
          <th class="plot"><span class="unseen">Interval</span></th>
        </tr>
      </thead>
      <tbody>
        {#each counts.slice(0, listed) as { part, name, estimate, low, high }, i (i)}
          <tr>
            {#if inParts}
              <td class="truncate">
                {i && counts[i - 1].part === part ? "" : (part ?? "(blank)")}
              </td>
            {/if}
            <td><span class="row"><ClassChip {name} /></span></td>
            <td class="number">{count(estimate)}</td>
            <td class="number muted">{count(low)} to {count(high)}</td>
            <td>
              <svg width="100%" height="12" aria-hidden="true" color={project.colour(name)}>
                <line x2="100%" y1="6" y2="6" stroke="var(--border)" />
                <line class="range" x1={at(low)} x2={at(high)} y1="6" y2="6" />
                <circle cx={at(estimate)} cy="6" r="3.5" fill="currentColor" />
              </svg>
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
    {#if counts.length > listed}<Button onclick={() => (listed += PAGE)}>Show more</Button>{/if}
  </div>
{/if}

<style>
  table {
    table-layout: fixed;
  }
  select {
    max-width: 180px;
  }
  .figure {
    width: 76px;
  }
  .plot {
    position: relative;
    width: 28%;
  }
  svg {
    display: block;
    overflow: visible;
  }
  .range {
    opacity: 0.35;
    stroke: currentColor;
    stroke-width: 7;
  }
</style>

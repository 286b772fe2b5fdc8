<!-- @component The suggested learners, measured as in section 7.1.4, before they are applied. -->
<script lang="ts">
  import { api } from "../api/client";
  import { edit } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { decimal, plural } from "../ui/format";

  let { onclose }: { onclose: () => void } = $props();

  const MEASURES = [
    [
      "diversity",
      "Diversity",
      "How much the samples that two learners are sure of overlap, from 0 to 1. Lower is more diverse.",
    ],
    [
      "cooperation",
      "Cooperation",
      "How far apart two learners' predictions are (symmetric KL divergence). Lower is more cooperative.",
    ],
  ] as const;

  const advice = query(() => api.GET("/api/learners/recommend"), { renumber: rowless });
  const proposed = $derived(advice.current?.proposed.names ?? []);
  const present = $derived(advice.current?.present.names ?? []);
  const added = $derived(proposed.filter((name) => !present.includes(name)));
  const dropped = $derived(present.filter((name) => !proposed.includes(name)));
  const groups = $derived({
    "Stay on": proposed.filter((name) => present.includes(name)),
    "Switch on": added,
    "Switch off": dropped,
  });
  const changes = $derived(!advice.error && added.length + dropped.length > 0);

  async function apply() {
    const body = { learners: proposed };
    if (await edit(() => api.POST("/api/learners/use", { body }))) onclose();
  }
</script>

<Dialog title="Suggested learners" width={560} {onclose}>
  {#if advice.error}
    <p role="alert">{advice.error}</p>
  {:else if advice.current}
    {const { proposed: after, present: now, every } = $derived(advice.current)}
    <p>
      {#if changes}
        The present shots are best served by {plural(proposed.length, "learner")} of {every.names
          .length}. Nothing changes until you apply this.
      {:else}
        The learners that are on already suit the present shots.
      {/if}
    </p>
    {#each Object.entries(groups).filter(([, names]) => names.length) as [title, names] (title)}
      <div class="group">
        <h3 class="small muted">{title}</h3>
        <ul aria-label={title} class={["small", { dropped: names === dropped }]}>
          {#each names as name (name)}<li class="truncate">{name}</li>{/each}
        </ul>
      </div>
    {/each}
    <table>
      <thead>
        <tr>
          <th>Measure</th>
          <th class="number">All {every.names.length}</th>
          <th class="number">On now</th>
          <th class="number">Suggested</th>
        </tr>
      </thead>
      <tbody>
        {#each MEASURES as [key, title, meaning] (key)}
          <tr>
            <td>
              {title}
              <p class="small muted">{meaning}</p>
            </td>
            {#each [every, now, after] as { [key]: value }, i (i)}
              <td class="number" data-tip={value === null ? "It takes two learners." : undefined}>
                {value === null ? "–" : decimal(value)}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
    <p class="small muted">
      {#if project.overview.method === "auto"}
        Auto keeps the learners with the best evidence of being right, and does not aim at these
        measures.
      {:else}
        The paper's method looks for learners that fit the shots, are diverse and cooperate.
      {/if}
      Weak learners, which are sure of little, can score low on both.
    </p>
  {:else}
    <p class="row muted"><Busy /> Judging each learner by the shots…</p>
  {/if}
  {#snippet footer()}
    <Button onclick={onclose}>{changes ? "Cancel" : "Close"}</Button>
    {#if changes}<Button kind="primary" onclick={apply}>Apply</Button>{/if}
  {/snippet}
</Dialog>

<style>
  .group {
    display: grid;
    grid-template-columns: 72px minmax(0, 1fr);
    align-items: baseline;
  }
  h3 {
    font-size: var(--small);
    font-weight: 500;
  }
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 4px;
  }
  li {
    padding: 2px 7px;
    border-radius: 4px;
    background: var(--text);
    color: var(--panel);
  }
  .dropped li {
    background: var(--hover);
    color: var(--muted);
  }
  tr > :first-child {
    padding-left: 0;
  }
  td:last-child {
    font-weight: 600;
  }
  tbody tr:last-child td {
    border: 0;
  }
</style>

<!-- @component Shots to add and to remove, each with its reason, to accept singly or together. -->
<script lang="ts" module>
  let n = $state(10);
</script>

<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import RefreshCw from "@lucide/svelte/icons/refresh-cw";
  import { untrack } from "svelte";
  import { SvelteSet } from "svelte/reactivity";
  import { api } from "../api/client";
  import { label } from "../state/edits";
  import { project, SHOT } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { selection } from "../state/selection.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { plural } from "../ui/format";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import type { StripProps } from "./Strip.svelte";
  import StripCard from "./StripCard.svelte";

  let { lens, tall, header }: StripProps = $props();

  const MOST = 1000;
  const dismissed = new SvelteSet<number>();
  const selected = $derived(selection.rows.length > 1);
  let everywhere = $state(false);
  const regional = $derived(selected && !everywhere);

  // Accepting one must not deal the others afresh, so an edit does not fetch them again.
  const advice = query(
    () =>
      api.POST("/api/shots/recommend", {
        body: { n, region: regional ? untrack(() => selection.rows) : null },
      }),
    { everyRevision: false },
  );

  const { flags, classes } = $derived(project.predictions);
  const changes = $derived(
    [
      ...(advice.current?.add ?? [])
        .filter(({ row }) => !flags[row])
        .map((change) => ({ ...change, sign: 1 })),
      ...(advice.current?.remove ?? [])
        .filter(({ row }) => flags[row] & SHOT)
        .map((change) => ({ ...change, sign: -1 })),
    ].filter(({ row }) => !dismissed.has(row)),
  );
  const acceptable = $derived(changes.filter(({ row }) => classes[row] >= 0));
  const added = $derived(acceptable.filter(({ sign }) => sign > 0).length);

  $effect(() => {
    lens.proposed = changes;
    return () => (lens.proposed = []);
  });

  function acceptAll() {
    const names = acceptable.map(({ row, sign }) =>
      sign > 0 ? project.classes[classes[row]].name : null,
    );
    return label(
      acceptable.map(({ row }) => row),
      names,
    );
  }

  function ask({ currentTarget: field }: { currentTarget: HTMLInputElement }) {
    if (field.reportValidity()) n = field.valueAsNumber;
  }
</script>

{#snippet tools()}
  <span class="grow"></span>
  {#if advice.loading}<Busy />{/if}
  <input
    class="small"
    type="number"
    aria-label="How many shots to add"
    data-tip="How many shots to add"
    required
    min="1"
    max={MOST}
    value={n}
    onchange={ask}
  />
  <select
    class="small"
    aria-label="Where to recommend"
    bind:value={() => regional, (value) => (everywhere = !value)}
  >
    <option value={false}>overall</option>
    <option value={true} disabled={!selected}>in selection</option>
  </select>
  <Button icon={RefreshCw} small tip="Recommend again" onclick={advice.refresh} />
  <Button
    icon={Check}
    small
    disabled={!acceptable.length}
    tip="Add {plural(added, 'shot')} with the classes shown, and remove {acceptable.length -
      added}. Correct any wrong class first."
    onclick={acceptAll}
  >
    Accept all <span class="muted">+{added} −{acceptable.length - added}</span>
  </Button>
{/snippet}

{@render header(tools)}
{#if changes.length}
  <div class="cards grow" style:--card-width="{project.overview.has_images ? 223 : 315}px">
    <SampleGrid rows={changes.map(({ row }) => row)} strip={!tall}>
      {#snippet card(sample)}
        {const change = $derived(changes.find(({ row }) => row === sample.row))}
        {#if change}
          <StripCard
            {sample}
            {lens}
            dismiss={{
              tip: "Dismiss this recommendation",
              onclick: () => dismissed.add(sample.row),
            }}
          >
            <p class="small">
              <strong>
                <span class="sign" aria-hidden="true">{change.sign > 0 ? "+" : "−"}</span>
                {change.sign > 0 ? "Add" : "Remove"}
              </strong>
              <span class="muted">{change.reason}</span>
            </p>
          </StripCard>
        {/if}
      {/snippet}
    </SampleGrid>
  </div>
{:else if advice.error}
  <EmptyState title="No recommendation">{advice.error}</EmptyState>
{:else if advice.loading}
  <EmptyState title="Choosing shots" />
{:else if advice.current?.add.length}
  <EmptyState title="All dealt with">
    {#snippet actions()}<Button onclick={() => (dismissed.clear(), advice.refresh())}>
        Recommend more
      </Button>{/snippet}
  </EmptyState>
{:else}
  <EmptyState title="Nothing to add">
    Every sample here is labelled, skipped or a copy of a shot.
  </EmptyState>
{/if}

<style>
  input,
  select {
    --control: 24px;
    padding-block: 0;
  }
  input {
    width: 54px;
  }
  .cards,
  p {
    display: flex;
    flex-direction: column;
  }
  p {
    gap: 3px;
    padding-top: 2px;
  }
  .sign {
    display: inline-block;
    width: 14px;
    border-radius: 50%;
    background: var(--text);
    color: var(--panel);
    line-height: 14px;
    text-align: center;
  }
</style>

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
  import { editRowless, inTurn, label, skip } from "../state/edits";
  import { project, SHOT } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { moveSamples } from "../state/rows";
  import { selection } from "../state/selection.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import { FOUND } from "./filter.svelte";
  import { ShownPredictions } from "./shown.svelte";
  import type { StripProps } from "./Strip.svelte";
  import StripCard from "./StripCard.svelte";
  import UpdateCards from "./UpdateCards.svelte";

  let { lens, tall, header }: StripProps = $props();

  const MOST = 1000;
  const shown = new ShownPredictions();
  const selected = $derived(selection.rows.length > 1 || selection.origin?.key === FOUND);
  /** The ids that have been skipped since these suggestions were made. */
  const dismissed = new SvelteSet<string>();
  let everywhere = $state(false);
  const regional = $derived(selected && !everywhere);

  /** What the suggestions are for. A new selection or filter asks for new ones. */
  const subject = $derived(regional && selection.origin);

  // Accepting one must not deal the others afresh, so an edit does not fetch them again.
  const suggested = query(
    () => {
      const region = subject ? untrack(() => selection.rows) : null;
      untrack(() => (dismissed.clear(), shown.forget()));
      return api.POST("/api/shots/suggest", { body: { n, region } });
    },
    {
      everyRevision: false,
      lasting: true,
      renumber: ({ add, remove }, move) => ({
        add: moveSamples(add, move),
        remove: moveSamples(remove, move),
      }),
    },
  );

  const { flags, classes } = $derived(project.predictions);
  const changes = $derived.by(() => {
    const { add = [], remove = [] } =
      (!suggested.loading && !suggested.error && suggested.current) || {};
    return [
      ...add.filter(({ row }) => !flags[row]).map((change) => ({ ...change, sign: 1 })),
      ...remove.filter(({ row }) => flags[row] & SHOT).map((change) => ({ ...change, sign: -1 })),
    ].filter(({ id }) => !dismissed.has(id));
  });
  const rows = $derived(changes.map(({ row }) => row));
  const acceptable = $derived(changes.filter(({ row }) => classes[row] >= 0));
  const added = $derived(acceptable.filter(({ sign }) => sign > 0).length);

  $effect(() => {
    lens.proposed = changes;
    return () => (lens.proposed = []);
  });

  const acceptAll = () =>
    label(
      acceptable.map(({ row }) => row),
      acceptable.map(({ row, sign }) => (sign > 0 ? shown.classOf(row)! : null)),
    );

  async function dismiss({ id, row }: { id: string; row: number }) {
    dismissed.add(id);
    if (!(await skip([row]))) dismissed.delete(id);
  }

  const again = () => inTurn(async () => suggested.refresh());
  const bringBack = () =>
    editRowless(() => api.POST("/api/unskip"), { teaches: false }).then(again);

  function ask({ currentTarget: field }: { currentTarget: HTMLInputElement }) {
    if (field.reportValidity()) n = field.valueAsNumber;
  }
</script>

{#snippet tools()}
  <span class="grow"></span>
  {#if suggested.loading}<Busy />{/if}
  <UpdateCards {shown} {rows} />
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
    aria-label="Where to suggest"
    bind:value={() => regional, (value) => (everywhere = !value)}
  >
    <option value={false}>overall</option>
    <option value={true} disabled={!selected}>in selection</option>
  </select>
  <Button icon={RefreshCw} small tip="Suggest again" onclick={again} />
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
    <SampleGrid {rows} listing={subject} strip={!tall}>
      {#snippet card(sample)}
        {const change = $derived(changes.find(({ row }) => row === sample.row))}
        {#if change}
          <StripCard
            sample={shown.keep(sample)}
            {lens}
            dismiss={{
              tip: "Dismiss this suggestion: skip the sample from now on",
              onclick: () => dismiss(sample),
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
{:else if suggested.error}
  <EmptyState title="No suggestions">{suggested.error}</EmptyState>
{:else if suggested.loading}
  <EmptyState title="Finding shots to suggest" />
{:else}
  {const dealtWith = $derived(Boolean(suggested.current?.add.length))}
  <EmptyState title={dealtWith ? "All dealt with" : "Nothing to add"}>
    {dealtWith ? "" : "No sample here is left to label."}
    {#snippet actions()}
      {#if dealtWith}<Button onclick={again}>Suggest more</Button>{/if}
      {#if project.overview.passed_over}
        <Button kind="quiet" onclick={bringBack}>
          Bring back {count(project.overview.passed_over)} skipped
        </Button>
      {/if}
    {/snippet}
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

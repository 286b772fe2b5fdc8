<!-- @component Panels B, C and E: a row for each attribute, with its weight and its errors. -->
<script lang="ts">
  import CircleHelp from "@lucide/svelte/icons/circle-question-mark";
  import ListTree from "@lucide/svelte/icons/list-tree";
  import RefreshCw from "@lucide/svelte/icons/refresh-cw";
  import { untrack } from "svelte";
  import { api } from "../api/client";
  import { query, rowless } from "../state/query.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import Menu from "../ui/Menu.svelte";
  import SaveMenu from "../ui/SaveMenu.svelte";
  import { choices } from "./choices.svelte";
  import ErrorChart from "./ErrorChart.svelte";
  import ErrorLegend from "./ErrorLegend.svelte";
  import Guide from "./Guide.svelte";
  import Notes from "./Notes.svelte";
  import { chartRows, nameParts, ORDERS, scores, SEGMENTS } from "./rows";
  import { getSheet } from "./sheet.svelte";

  const MANY_ATTRIBUTES = 100;

  const sheet = getSheet();
  const brushed = $derived(JSON.stringify(sheet.brushed));
  const errors = query(
    () =>
      api.POST("/api/attributes/errors", {
        body: { classes: JSON.parse(brushed), segments: SEGMENTS },
      }),
    { renumber: rowless },
  );
  const bars = $derived(errors.current);
  let view = $state<HTMLElement>();
  let lit = $state<number>();

  const needs = (order: string) => ({ unseen: 1, contrast: 2 })[order] ?? 0;
  const order = $derived(sheet.picked.length < needs(choices.order) ? "both" : choices.order);
  const shares = (name: string) => sheet.picked.flatMap((c) => sheet.share(c, name) ?? []);
  const latest = $derived(bars && scores(bars, order, shares));

  // Retraining must not move the rows, or the next click would land on another attribute.
  const subject = $derived(
    JSON.stringify([
      order,
      needs(order) && sheet.picked,
      bars?.attributes,
      bars?.segments.flatMap((segment) => segment.classes).sort(),
    ]),
  );
  let ranking = $derived((void subject, untrack(() => latest)));

  const hasGroups = $derived(sheet.summary.attributes.some((name) => nameParts(name)[0]));
  const grouped = $derived(
    hasGroups && (choices.grouped ?? sheet.summary.attributes.length > MANY_ATTRIBUTES),
  );
  const arranged = (by: typeof latest) => {
    const opened = choices.search ? { has: () => true } : choices.opened;
    return bars && by ? chartRows(bars, by, choices.search, grouped ? opened : undefined) : [];
  };
  const rows = $derived(arranged(ranking));
  const unsorted = $derived(
    ranking !== latest && arranged(latest).some((row, i) => row.title !== rows[i].title),
  );
</script>

<section class="panel" aria-label="Errors by attribute">
  <div class="toolbar">
    <h2>Errors by attribute</h2>
    {#if errors.loading}<Busy />{/if}
    <span class="grow"></span>
    <input
      type="search"
      aria-label="Find attributes"
      placeholder="Find"
      bind:value={choices.search}
    />
    {#if hasGroups}
      <Button
        icon={ListTree}
        tip="Group attributes whose names begin alike, as in colour::*"
        pressed={grouped}
        onclick={() => (choices.grouped = !grouped)}
      />
    {/if}
    <select
      aria-label="Sort by"
      data-tip="What the attributes are sorted by"
      bind:value={() => order, (chosen) => (choices.order = chosen)}
    >
      {#each Object.entries(ORDERS) as [value, label] (value)}
        <option {value} disabled={sheet.picked.length < needs(value)}>{label}</option>
      {/each}
    </select>
    <Button
      icon={RefreshCw}
      tip="Sort again. Rows keep their places while you steer."
      disabled={!unsorted}
      onclick={() => (ranking = latest)}
    />
    <Menu icon={CircleHelp} tip="How to read this view"><div class="guide"><Guide /></div></Menu>
    <SaveMenu {view} name="attribute errors" />
  </div>
  <div class="view grow" bind:this={view}>
    {#if errors.error}
      <EmptyState title="The errors could not be computed">{errors.error}</EmptyState>
    {:else if bars}
      <ErrorLegend {bars} bind:lit />
      {#if rows.length}
        <ErrorChart {bars} {rows} {lit} arrangement={subject + choices.search + grouped} />
      {:else}
        <EmptyState title="No attribute has that name">Try fewer letters.</EmptyState>
      {/if}
    {/if}
  </div>
  <Notes />
</section>

<style>
  .toolbar {
    flex-wrap: nowrap;
  }
  h2 {
    flex: none;
  }
  input {
    flex: 0 1 180px;
    min-width: 72px !important;
    width: 0;
  }
  select {
    flex: none;
    width: 136px;
    padding-inline: 4px 0;
  }
  .guide {
    width: 380px;
  }
  .view {
    display: flex;
    flex-direction: column;
  }
</style>

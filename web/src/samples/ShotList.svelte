<!-- @component Every shot, by class or by how many samples it covers. -->
<script lang="ts" module>
  let chosen = $state<"class" | "most" | "least">();
</script>

<script lang="ts">
  import { api, RAW } from "../api/client";
  import { navigation } from "../state/navigation.svelte";
  import { project, SHOT } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { rowsWhere } from "../state/rows";
  import { selection } from "../state/selection.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count } from "../ui/format";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import { halves } from "./lens.svelte";
  import type { StripProps } from "./Strip.svelte";
  import StripCard from "./StripCard.svelte";

  let { lens, tall, header }: StripProps = $props();

  /** Past this many samples, coverage takes too long to work out after every edit unasked. */
  const QUICK = 20_000;
  const order = $derived(chosen ?? (project.overview.encoded <= QUICK ? "most" : "class"));
  const counted = $derived(order !== "class");

  const coverage = query(() => counted && api.GET("/api/shots", RAW));
  const [widest, covers] = $derived(
    coverage.current ? halves(coverage.current, Int32Array) : [[], []],
  );

  const rows = $derived.by(() => {
    if (counted) return order === "most" ? widest : widest.toReversed();
    const { flags, classes } = project.predictions;
    return rowsWhere(flags, (flag) => flag & SHOT).sort((a, b) => classes[a] - classes[b]);
  });

  function choose(row: number) {
    if (lens.shot === row) navigation.sample = row;
    else selection.set([row], { label: "from the list of shots", key: "shots" });
  }
</script>

{#snippet tools()}
  <span class="truncate grow muted small">
    {rows.length ? "Click one to see what it covers." : ""}
  </span>
  {#if coverage.loading}<Busy />{/if}
  <select
    class="small"
    aria-label="Order of the shots"
    bind:value={() => order, (value) => (chosen = value)}
  >
    <option value="most">Widest coverage first</option>
    <option value="least">Narrowest coverage first</option>
    <option value="class">By class</option>
  </select>
{/snippet}

{@render header(tools)}
{#if project.overview.shots}
  <SampleGrid {rows} listing={order} strip={!tall}>
    {#snippet card(sample)}
      <StripCard {sample} {lens} onclick={() => choose(sample.row)}>
        {#snippet caption()}
          {const n = $derived(covers[widest.indexOf(sample.row)])}
          <span class="row"><ClassChip name={sample.label ?? ""} brief /></span>
          <span
            class="covers muted"
            data-tip="The unlabelled samples that are more like it than any other shot"
          >
            {n === undefined ? "Shot" : `Covers ${count(n)}`}
          </span>
        {/snippet}
      </StripCard>
    {/snippet}
  </SampleGrid>
{:else}
  <EmptyState title="No shots yet">
    A shot is a sample that you have labelled.
    {#snippet actions()}<Button onclick={() => navigation.ask("label")}>
        Label some
      </Button>{/snippet}
  </EmptyState>
{/if}

<style>
  select {
    --control: 24px;
    padding-block: 0;
  }
  .covers {
    margin-top: -3px;
    line-height: 12px;
  }
</style>

<!-- @component Learners by classes (FSLDiagnotor, Fig. 6), above the ensemble's own figures. -->
<script lang="ts">
  import { max, sum } from "d3-array";
  import { innerHeight } from "svelte/reactivity/window";
  import { selection } from "../state/selection.svelte";
  import { count, decimal, listed } from "../ui/format";
  import Legend from "../ui/Legend.svelte";
  import { dropTarget, selectBar, view } from "./actions.svelte";
  import ClassHead from "./ClassHead.svelte";
  import { headings } from "./headings";
  import { short } from "./figures";
  import { length, total, type Counts, type Lane } from "./lanes";
  import MatrixRow from "./MatrixRow.svelte";
  import PartMark from "./PartMark.svelte";
  import Pieces from "./Pieces.svelte";
  import { roving } from "./roving";

  let { counts, rows, columns }: { counts: Counts; rows: Lane[]; columns: Lane[] } = $props();

  let width = $state(0);
  let room = $state(0);
  let bottom = $state(0);
  let top = $state(0);
  let scrolled = $state(0);
  let grid: HTMLElement;

  const head = $derived(width > 700 ? 270 : width > 420 ? 246 : 196);
  const tall = $derived(innerHeight.current ?? 0);
  // By the window, not the room that is left, so that rows stay put when a cell opens.
  const rowHeight = $derived(
    Math.max(22, Math.min(34, 2 * Math.floor((tall - 520) / rows.length / 2))),
  );
  const names = $derived(columns.map((column) => column.names));
  const { lines, widths, turned, height } = $derived(
    headings(names, width - head, tall > 900 ? 25 : 17),
  );
  const template = $derived(widths.map((least) => `minmax(${least}px, ${least}fr)`).join(" "));
  const stacks = $derived(rows.map((row) => columns.map((column) => counts.stack(row, column))));
  const scales = $derived(columns.map((_, c) => max(stacks, (row) => length(row[c])) || 1));
  const most = $derived(max(rows, (row) => counts.different(row).count) ?? 0);
  const predicted = $derived(columns.map((column) => counts.predicted(column)));
  const largest = $derived(max(predicted, total) || 1);

  // The inspector takes room from the matrix, and must not hide the cell or the learner that it is of.
  $effect(() => {
    void [view.opened, selection.learner, room];
    const subject =
      grid.querySelector("[aria-selected=true]") ?? grid.querySelector(".active .head");
    subject?.scrollIntoView({ block: "nearest" });
  });
</script>

{#snippet learnerOnly()}<PartMark part="learner_only" />{/snippet}
{#snippet both()}<PartMark part="both" />{/snippet}
{#snippet ensembleOnly()}<PartMark part="ensemble_only" />{/snippet}
{#snippet solid()}
  <svg width="20" height="10" aria-hidden="true" fill="var(--text)">
    <rect width="20" height="10" fill-opacity="0.16" /><rect width="9" height="10" />
  </svg>
{/snippet}

<div
  bind:this={grid}
  bind:clientWidth={width}
  bind:clientHeight={room}
  role="grid"
  class="matrix grow scroll"
  aria-label="Learners by classes"
  style:--columns="{head}px {template}"
  style:scroll-padding="{top}px 0 {view.opened ? 0 : bottom}px {head}px"
  onscroll={() => (scrolled = grid.scrollLeft)}
  {@attach roving}
>
  <div role="rowgroup" class="top" bind:offsetHeight={top}>
    <div role="row">
      <div class="head corner small muted">
        <div role="columnheader" class="key">
          <Legend
            items={[
              {
                label: "Learner only",
                mark: learnerOnly,
                tip: "The learner predicts this class, and the ensemble another. A long one means that it over-predicts the class.",
              },
              {
                label: "Both",
                mark: both,
                tip: "The learner and the ensemble both predict this class.",
              },
              {
                label: "Ensemble only",
                mark: ensembleOnly,
                tip: "The ensemble predicts this class, and the learner another. A long one means that it misses the class.",
              },
              {
                label: "Selected",
                mark: solid,
                tip: "Selected samples fill their share of every bar solid.",
              },
            ]}
          />
          <span>Learner</span>
          {#if view.dragged && view.dragged.lane.cluster.members.length > view.dragged.lane.names.length}
            <span class="alone" {...dropTarget(view.dragged.axis)}>
              Drop here to take it out of its cluster
            </span>
          {/if}
        </div>
        <div
          role="columnheader"
          data-tip="Its share of the say in the ensemble: the method's weight times yours."
        >
          Weight
        </div>
        <div
          role="columnheader"
          data-tip="How many samples it predicts differently from the ensemble. The stronger the grey, the more."
        >
          Differs
        </div>
      </div>
      {#each columns as lane, c (lane.key)}
        <ClassHead
          {lane}
          clusters={counts.matrix.class_clusters}
          lines={lines[c]}
          {turned}
          {height}
        />
      {/each}
    </div>
  </div>
  <div role="rowgroup">
    {#each rows as row, r (row.key)}
      <MatrixRow {row} {columns} {counts} stacks={stacks[r]} {scales} {most} height={rowHeight} />
    {/each}
  </div>
  <div
    role="rowgroup"
    class={["bottom small", { loose: view.opened }]}
    bind:offsetHeight={bottom}
    hidden={!columns.length}
  >
    <div role="row">
      <div
        role="rowheader"
        class="head total"
        data-tip="The ensemble is the learners that are on, combined by their weights. Its predictions are the project's."
      >
        <span>The ensemble predicts</span>
      </div>
      {#each columns as column, c (column.key)}
        {const text = $derived(
          `The ensemble predicts ${listed(column.names)} for ${count(total(predicted[c]))} samples`,
        )}
        <div role="gridcell" class="figure">
          <button
            tabindex="-1"
            aria-label="{short(total(predicted[c]))} predicted as {listed(column.names)}"
            data-tip="{text}. Click to select them."
            onclick={() => selectBar({ learners: [], classes: column.names, part: "ensemble" })}
          >
            {short(total(predicted[c]))}
            <Pieces runs={[{ pieces: predicted[c] }]} scale={largest} height={3} />
          </button>
        </div>
      {/each}
    </div>
    <div role="row">
      <div
        role="rowheader"
        class="head total"
        data-tip="Confidence is the gap between a sample's two likeliest classes, from 0 to 1. Look at the classes with the lowest first."
      >
        <span>with a mean confidence of</span>
      </div>
      {#each columns as column (column.key)}
        {const confidence = $derived(counts.confidence(column))}
        {const text = $derived(confidence === undefined ? "–" : decimal(confidence))}
        <div
          role="gridcell"
          class="figure"
          tabindex="-1"
          data-tip="Mean confidence in {listed(column.names)}: {text}"
        >
          {text}
          <svg width="100%" height="3" aria-hidden="true">
            <rect width="100%" height="3" fill="var(--border)" />
            <rect width="{100 * (confidence ?? 0)}%" height="3" fill="var(--muted)" />
          </svg>
        </div>
      {/each}
    </div>
  </div>
</div>
{#if scrolled + width + 2 < head + sum(widths)}
  <span class="more" style:left="{width - 14}px" style:height="{top}px" data-unsaved></span>
{/if}

<style>
  .matrix {
    isolation: isolate;
    user-select: none;
  }
  [role="rowgroup"] {
    min-width: min-content;
  }
  .matrix :global([role="row"]) {
    display: grid;
    grid-template-columns: var(--columns);
  }
  .matrix :global(.head) {
    position: sticky;
    left: 0;
    z-index: 1;
    display: grid;
    grid-template-columns: minmax(0, 1fr) 40px 40px;
    background: inherit;
  }
  .matrix :global([data-over]) {
    border-radius: 4px;
    outline: 2px solid var(--focus);
    outline-offset: -2px;
  }
  .top,
  .bottom {
    position: sticky;
    z-index: 2;
    background: var(--panel);
  }
  .top > div,
  .bottom > div {
    background: inherit;
  }
  .top {
    top: 0;
    border-bottom: 1px solid var(--border-strong);
  }
  .bottom {
    bottom: -1px;
    padding: 2px 0 6px;
    border-top: 1px solid var(--border-strong);
  }
  /* An open cell leaves little room, and the learners need it more than these figures do. */
  .bottom.loose {
    position: static;
  }
  /* Says that more columns follow, where scroll bars are hidden. */
  .more {
    position: absolute;
    top: 0;
    width: 14px;
    background: linear-gradient(to right, transparent, var(--border-strong));
    pointer-events: none;
  }
  .corner > :not(.key) {
    align-self: end;
    padding-bottom: 3px;
    text-align: center;
  }
  .key {
    display: flex;
    flex-direction: column;
    justify-content: space-between;
    gap: 6px;
    padding: 8px 0 3px 12px;
  }
  .key :global(ul) {
    display: grid;
    grid-template-columns: auto auto;
    gap: 3px 10px;
    width: max-content;
  }
  .alone {
    position: absolute;
    inset: 4px;
    display: grid;
    place-items: center;
    border: 1px dashed var(--faint);
    border-radius: var(--radius);
    background: var(--sunken);
    text-align: center;
  }
  .total span {
    grid-column: 1 / -1;
    align-self: center;
    padding-right: 6px;
    color: var(--muted);
    text-align: right;
  }
  .figure {
    padding: 1px 3px;
    font-variant-numeric: tabular-nums;
    line-height: 15px;
    text-align: center;
  }
  .figure button,
  .figure svg {
    display: block;
    width: 100%;
  }
</style>

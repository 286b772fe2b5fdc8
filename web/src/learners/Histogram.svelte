<!-- @component How sure a learner and the ensemble are of a class (FSLDiagnotor, Fig. 7d). -->
<script lang="ts">
  import { max } from "d3-array";
  import type { LearnerBar } from "../api/schema";
  import { plural } from "../ui/format";
  import Legend from "../ui/Legend.svelte";
  import { describe, isSelected, selectBar } from "./actions.svelte";
  import { short } from "./figures";
  import { barOf, BINS, total, type Counts, type Lane, type Piece } from "./lanes";
  import Pieces from "./Pieces.svelte";

  let { counts, row, column }: { counts: Counts; row: Lane; column: Lane } = $props();

  const HEIGHT = 52;
  const ENSEMBLE = "var(--muted)";

  const bins = $derived(
    BINS.map((_, bin): [LearnerBar, Piece[]][] => [
      [barOf(row, column, "learner", bin), counts.learnerBin(row, column, bin)],
      [
        { learners: [], classes: column.names, part: "ensemble", bin },
        counts.ensembleBin(row, column, bin).map((piece) => ({ ...piece, colour: ENSEMBLE })),
      ],
    ]),
  );
  const most = $derived(max(bins.flat(), ([, pieces]) => total(pieces)) || 1);
  const colours = $derived(counts.predicted(column).map(({ colour }) => colour));
</script>

<div class="histogram small" role="group" aria-label="Confidence histogram">
  <div class="row">
    <span
      class="grow muted"
      data-tip="Confidence is the gap between a sample's two likeliest classes."
    >
      By confidence
    </span>
    <Legend
      items={[
        {
          label: "Learner",
          mark: `linear-gradient(${colours})`,
          tip: "The left bar of each pair.",
        },
        { label: "Ensemble", mark: ENSEMBLE, tip: "The right bar of each pair." },
      ]}
    />
  </div>
  <div class="bins">
    {#each bins as pair, bin (bin)}
      <div class="pair">
        {#each pair as [bar, pieces] (bar.part)}
          {const n = $derived(Math.round(total(pieces)))}
          {const text = $derived(`${plural(n, "sample")} ${describe(bar)}`)}
          <button
            aria-label="{short(n)} {describe(bar)}"
            data-tip={text}
            aria-pressed={isSelected(bar)}
            onclick={() => n && selectBar(bar)}
          >
            <span class={{ muted: !n }}>{short(n)}</span>
            <Pieces
              runs={[{ pieces }]}
              scale={total(pieces) || 1}
              height={n ? Math.max(2, (HEIGHT * n) / most) : 0}
              upright
            />
            <span class="base" style:--colour={pieces[0].colour}></span>
          </button>
        {/each}
      </div>
      <span class="range muted">{BINS[bin]}</span>
    {/each}
  </div>
</div>

<style>
  .bins {
    display: grid;
    grid-auto-flow: column;
    grid-template: 74px auto / repeat(4, minmax(0, 1fr));
    column-gap: 8px;
  }
  .pair {
    display: flex;
    justify-content: center;
  }
  button {
    display: flex;
    flex: 0 1 32px;
    flex-direction: column;
    justify-content: flex-end;
    min-width: 0;
    padding: 0 1px;
    border-radius: 3px 3px 0 0;
    font-variant-numeric: tabular-nums;
    text-align: center;
  }
  button:hover,
  button[aria-pressed="true"] {
    background: var(--hover);
  }
  /* It marks each bar's place, so that an empty bin can be told from a small one. */
  .base {
    flex: none;
    height: 2px;
    margin-top: 1px;
    background: color-mix(in srgb, var(--colour) 60%, var(--text));
  }
  .range {
    padding-top: 2px;
    text-align: center;
    white-space: nowrap;
  }
</style>

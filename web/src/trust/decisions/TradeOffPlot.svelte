<!-- @component Precision against the share of samples that the model labels. -->
<script lang="ts">
  import { min } from "d3-array";
  import { scaleLinear } from "d3-scale";
  import { curveStepBefore, line } from "d3-shape";
  import type { Point, TradeOff } from "../../api/schema";
  import { percent } from "../../ui/format";
  import Legend from "../../ui/Legend.svelte";

  interface Props extends TradeOff {
    multilabel: boolean;
    chosen: Point | undefined;
    onchoose: (precision: number) => void;
  }
  let { observed, assured, multilabel, chosen, onchoose }: Props = $props();

  const [LEFT, RIGHT, TOP, BOTTOM, AXIS] = [40, 16, 8, 200, 34];
  /** The first few answers above a threshold say next to nothing. */
  const LEAST_SHARE = 0.05;
  let width = $state(0);

  const seen = $derived(observed.filter(({ share }) => share >= LEAST_SHARE));
  /** Up to the highest precision at which every sample gets a label. */
  const reachable = $derived(
    assured.filter(({ share }, i) => share > 0 && !(assured[i + 1]?.share >= 1)),
  );
  const x = $derived(scaleLinear([0, 1], [LEFT, width - RIGHT]));
  const y = $derived.by(() => {
    const lowest = min([...seen, ...reachable, ...(chosen ? [chosen] : [])], (p) => p.precision);
    return scaleLinear([Math.min(0.9, lowest ?? 0), 1], [BOTTOM, TOP]).nice(5);
  });
  const path = () =>
    line<Point>(
      ({ share }) => x(share),
      ({ precision }) => y(precision),
    );
</script>

{#snippet seenMark()}
  <svg width="16" height="10"><path d="M0 5h16" class="seen" /></svg>
{/snippet}
{#snippet assuredMark()}
  <svg width="16" height="10">
    <path d="M0 5h16" class="assured" /><circle cx="8" cy="5" r="3" />
  </svg>
{/snippet}

<figure bind:clientWidth={width}>
  <figcaption class="row">
    <h3 class="grow">Precision against the share labelled</h3>
    <Legend
      items={[
        {
          label: "Seen",
          tip: "The share of the test set’s labels that were right",
          mark: seenMark,
        },
        {
          label: "Assured",
          tip: "What can be promised with 95% confidence. Click a dot to choose it",
          mark: assuredMark,
        },
      ]}
    />
  </figcaption>
  <svg class="small muted" {width} height={BOTTOM + AXIS} role="img" aria-label="Trade-off plot">
    {#each y.ticks(5) as tick (tick)}
      <line x1={LEFT} x2={width - RIGHT} y1={y(tick)} y2={y(tick)} stroke="var(--border)" />
      <text x={LEFT - 6} y={y(tick)} dy="0.32em" text-anchor="end">{percent(tick)}</text>
    {/each}
    {#each x.ticks(5) as tick (tick)}
      <text x={x(tick)} y={BOTTOM + 15} text-anchor="middle">{percent(tick)}</text>
    {/each}
    <text x={(LEFT + width) / 2} y={BOTTOM + AXIS - 3} text-anchor="middle">
      Share of {multilabel ? "predicted labels that are given" : "samples that the model labels"},
      the surest first
    </text>
    <path class="seen" d={path()(seen)} />
    <path class="assured" d={path().curve(curveStepBefore)(reachable)} />
    {#each reachable as { share, precision } (precision)}
      <circle
        cx={x(share)}
        cy={y(precision)}
        r="3"
        role="presentation"
        data-tip="A precision of {percent(precision)} keeps {percent(
          share,
        )} of the predicted labels"
        onclick={() => onchoose(precision)}
      />
    {/each}
    {#if chosen}
      <circle class="chosen" cx={x(chosen.share)} cy={y(chosen.precision)} r="7" />
    {/if}
  </svg>
</figure>

<style>
  figure > svg {
    display: block;
    max-width: 100%;
    margin-top: 6px;
  }
  path {
    fill: none;
    stroke-width: 1.5;
  }
  .seen {
    stroke: var(--muted);
  }
  .assured {
    stroke: var(--focus);
  }
  circle {
    fill: var(--focus);
    stroke: transparent;
    stroke-width: 8;
    cursor: pointer;
  }
  .chosen {
    fill: none;
    stroke: var(--text);
    stroke-width: 1.5;
    pointer-events: none;
  }
</style>

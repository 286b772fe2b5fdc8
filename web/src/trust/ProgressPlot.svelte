<!-- @component What each label has bought: measured accuracy, and apart from it, stability. -->
<script lang="ts">
  import { extent, max } from "d3-array";
  import { scaleLinear } from "d3-scale";
  import { line } from "d3-shape";
  import { api } from "../api/client";
  import type { Audit, Effect } from "../api/schema";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import { count, percent, plural } from "../ui/format";
  import Legend from "../ui/Legend.svelte";
  import { headline } from "./headline";

  let { audits }: { audits: Audit[] } = $props();

  const [LEFT, RIGHT, ACCURACY, GAP, CHANGES, AXIS] = [40, 12, 140, 46, 56, 34];
  let width = $state(0);

  const history = query(() => api.GET("/api/history"), { renumber: rowless });
  /** The steps that changed the number of shots, with the predictions changed for each label. */
  const steps = $derived.by(() => {
    const effects = (history.current ?? []).flatMap(({ undone, effect }) =>
      effect && !undone ? [effect] : [],
    );
    return effects.map((effect, i): Effect & { each?: number } => {
      const added = i ? effect.shots - effects[i - 1].shots : 0;
      return { ...effect, each: added > 0 ? effect.changed / added : undefined };
    });
  });
  const scored = $derived(steps.filter(({ accuracy }) => accuracy !== null));
  // With several labels the plot shows micro-F1, which the history has only for ground truth.
  const tested = $derived(
    steps.filter(({ test_accuracy }) => test_accuracy != null && !project.overview.multilabel),
  );
  const labelled = $derived(steps.filter(({ each }) => each !== undefined));

  const x = $derived.by(() => {
    const [first = 0, last = 0] = extent([...steps, ...audits], ({ shots }) => shots);
    return scaleLinear(
      [Math.max(0, first - 1), Math.max(last + 1, first + 10)],
      [LEFT + 8, width - RIGHT],
    );
  });
  const y = $derived.by(() => {
    const lows = [
      ...scored.map(({ accuracy }) => accuracy!),
      ...tested.map(({ test_accuracy }) => test_accuracy!),
      ...audits.map((a) => headline(a).low),
    ];
    const floor = lows.reduce((a, b) => Math.min(a, b), lows.length ? 0.8 : 0);
    return scaleLinear([floor, 1], [ACCURACY, 8]).nice(4);
  });
  const base = ACCURACY + GAP + CHANGES;
  const bar = $derived(
    scaleLinear([0, max(labelled, ({ each }) => each) || 1], [base, base - CHANGES]).nice(1),
  );
  const curve = (effects: Effect[], key: "accuracy" | "test_accuracy") =>
    line<Effect>(
      ({ shots }) => x(shots),
      (effect) => y(effect[key]!),
    )(effects);
</script>

{#snippet auditMark()}
  <svg width="10" height="14">
    <path d="M5 0v14" class="audit" /><circle cx="5" cy="7" r="3.5" class="audit" />
  </svg>
{/snippet}
{#snippet truthMark()}
  <svg width="16" height="10"><path d="M0 5h16" class="truth" /></svg>
{/snippet}

{#snippet testedMark()}
  <svg width="16" height="10"><path d="M0 5h16" class="truth tested" /></svg>
{/snippet}

{#snippet level(at: number, label: string)}
  <line x1={LEFT} x2={width - RIGHT} y1={at} y2={at} stroke="var(--border)" />
  <text x={LEFT - 6} y={at} dy="0.32em" text-anchor="end">{label}</text>
{/snippet}

<figure bind:clientWidth={width}>
  <figcaption class="row">
    <h3 class="grow">
      {project.overview.multilabel ? "Micro-F1" : "Accuracy"} against labels spent
    </h3>
    <Legend
      items={[
        { label: "Audit, with its 95% interval", mark: auditMark },
        ...(tested.length > 1 ? [{ label: "On the test set", mark: testedMark }] : []),
        ...(scored.length ? [{ label: "On the ground truth", mark: truthMark }] : []),
      ]}
    />
  </figcaption>
  <svg class="small muted" {width} height={base + AXIS} role="img" aria-label="Progress plot">
    {#each y.ticks(4) as tick (tick)}{@render level(y(tick), percent(tick))}{/each}
    {#if !scored.length && !audits.length}
      <text x={(LEFT + width) / 2} y={ACCURACY / 2 + 8} text-anchor="middle">
        Each audit puts a point here.
      </text>
    {/if}
    <path class="truth" d={curve(scored, "accuracy")} />
    <path class="truth tested" d={curve(tested, "test_accuracy")} />
    {#if scored.length}
      {const now = $derived(scored.at(-1)!)}
      <circle
        cx={x(now.shots)}
        cy={y(now.accuracy!)}
        r="3"
        fill="var(--muted)"
        data-tip="{percent(now.accuracy!, 1)} on the ground truth, with {plural(now.shots, 'shot')}"
      />
    {/if}
    {#each audits as audit, i (i)}
      {const {
        shots,
        accuracy: { right, of },
      } = $derived(audit)}
      {const { value, low, high } = $derived(headline(audit))}
      <g class="audit" data-tip="{right} of {of} right, with {plural(shots, 'shot')}">
        <path d="M{x(shots)} {y(low)}V{y(high)}" />
        <circle cx={x(shots)} cy={y(value)} r="4" />
      </g>
    {/each}

    <text y={ACCURACY + GAP - 14}>
      Predictions changed by each label. Near zero the model has settled, rightly or not.
    </text>
    {#each bar.domain() as tick (tick)}{@render level(bar(tick), count(tick))}{/each}
    {#each labelled as { shots, each }, i (i)}
      <path
        d="M{x(shots)} {base}V{bar(each!) - 1}"
        stroke="var(--muted)"
        stroke-width={Math.max(1, Math.min(6, 0.7 * (x(1) - x(0))))}
        data-tip="{count(each!)} changed for each label, at {plural(shots, 'shot')}"
      />
    {/each}
    {#each x.ticks(6).filter(Number.isInteger) as tick (tick)}
      <text x={x(tick)} y={base + 15} text-anchor="middle">{count(tick)}</text>
    {/each}
    <text x={(LEFT + width) / 2} y={base + AXIS - 3} text-anchor="middle">Shots</text>
  </svg>
</figure>

<style>
  figure > svg {
    display: block;
    max-width: 100%;
    margin-top: 6px;
  }
  .audit {
    fill: var(--focus);
    stroke: var(--focus);
    stroke-width: 1.5;
  }
  .truth {
    fill: none;
    stroke: var(--muted);
    stroke-width: 1.5;
  }
  .tested {
    stroke: var(--focus);
    stroke-dasharray: 4 2;
  }
</style>

<!-- @component What held-out seen classes say of a steer. -->
<script lang="ts">
  import CircleHelp from "@lucide/svelte/icons/circle-question-mark";
  import Equal from "@lucide/svelte/icons/equal-approximately";
  import TrendingDown from "@lucide/svelte/icons/trending-down";
  import TrendingUp from "@lucide/svelte/icons/trending-up";
  import { scaleLinear } from "d3-scale";
  import type { ClassChange, SteerVerdict } from "../api/schema";
  import { project } from "../state/project.svelte";
  import { count, listed, percent, plural } from "../ui/format";
  import Moved from "./Moved.svelte";
  import { points } from "./words";

  let { verdict }: { verdict: SteerVerdict } = $props();

  const LOOKS = {
    better: { icon: TrendingUp, colour: "var(--good)", title: "Better" },
    worse: { icon: TrendingDown, colour: "var(--bad)", title: "Worse" },
    "no measurable change": { icon: Equal, colour: "var(--text)", title: "No measurable change" },
    "cannot be judged": { icon: CircleHelp, colour: "var(--text)", title: "Cannot be judged" },
  };
  /** The axis spans at least this, so that a trifling change looks trifling. */
  const LEAST_REACH = 0.02;

  const { change, low, high, level, gained, lost, unjudged, moved } = $derived(verdict);
  const judged = $derived(verdict.stand_ins > 0);
  const { icon: Icon, colour, title } = $derived(LOOKS[verdict.outcome]);
  const reach = $derived(Math.max(LEAST_REACH, -low, high));
  const x = $derived((value: number) => `${scaleLinear([-reach, reach], [3, 97])(value)}%`);
  const named = (classes: ClassChange[]) =>
    classes.map((c) => `${project.spoken(c.name)} ${points(c.change)}`);
</script>

<div class="verdict">
  <p class="small muted truncate" data-tip={verdict.steer}>{verdict.steer}</p>
  <div class="row">
    <strong class="title row grow" style:color={colour}>
      <Icon size={16} aria-hidden="true" />{title}
    </strong>
    {#if judged}
      <span
        class="number"
        data-tip="The change in mean per-class accuracy on held-out seen classes, in percentage points"
      >
        {points(change)} pts
      </span>
    {/if}
  </div>
  {#if judged}
    <svg height="14" style:color={colour} aria-hidden="true">
      <line class="axis" x1="0" x2="100%" y1="7" y2="7" />
      <line class="zero" x1="50%" x2="50%" y1="0" y2="14" />
      <line class="interval" x1={x(low)} x2={x(high)} y1="7" y2="7" />
      <circle cx={x(change)} cy="7" r="4" />
    </svg>
    <p
      class="small muted"
      data-tip="{plural(
        verdict.stand_ins,
        'seen class',
      )} are hidden from training in turn, to stand in for unseen ones, with the same folds and seeds before and after. Those most like the picked unseen classes count most. An interval that holds 0, the tick, means no measurable change."
    >
      {percent(level)} interval {points(low)} to {points(high)}
    </p>
    <dl class="small">
      {#each [["Gained", gained], ["Lost", lost]] as const as [label, classes] (label)}
        <dt class="muted">{label} {count(classes.length)}</dt>
        <dd class="truncate" data-tip={listed(named(classes), 12) || undefined}>
          {named(classes).slice(0, 6).join(", ")}
        </dd>
      {/each}
    </dl>
  {/if}
  {#if unjudged.length}
    <Moved {moved} />
    <p class="small muted">
      Only labels of {listed(unjudged.map(project.spoken))} could show whether the new values are right.
    </p>
  {/if}
</div>

<style>
  .verdict {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 3px;
  }
  .title {
    font-size: var(--large);
  }
  svg {
    width: 100%;
    fill: currentColor;
  }
  .axis {
    stroke: var(--border);
  }
  .zero {
    stroke: var(--muted);
  }
  .interval {
    opacity: 0.35;
    stroke: currentColor;
    stroke-linecap: round;
    stroke-width: 6;
  }
  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 1px 8px;
  }
</style>

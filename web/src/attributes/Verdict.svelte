<!-- @component What held-out classes or shots say of a steer. -->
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
  const BASES = {
    classes: {
      over: "over",
      tip: "Seen classes are hidden from training in turn, to stand in for unseen ones. Those most like the picked unseen classes count most.",
    },
    "stand-in shots": {
      over: "on the shots of",
      tip: "Each seen class is hidden from training in turn, and must be told from the unseen ones. They are too few to speak for other classes.",
    },
    shots: {
      over: "on the shots of",
      tip: "Each shot is predicted by a model that was trained on the other shots. This speaks for the seen classes only.",
    },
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
        data-tip="The change in accuracy on what was held out, in percentage points"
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
      data-tip="{BASES[verdict.basis]
        .tip} The folds and seeds are the same before and after. An interval that holds 0, the tick, means no measurable change."
    >
      {percent(level)} interval {points(low)} to {points(high)}, {BASES[verdict.basis].over}
      {plural(verdict.stand_ins, "class")}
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
  {:else if !judged}
    <Moved {moved} />
    <p class="small muted">
      {moved.length ? "" : "No prediction changed."} Label a few samples, and each steer gets a verdict.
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

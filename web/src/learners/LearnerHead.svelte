<!-- @component The head of a row: a learner or a collapsed cluster, its switch and its weight. -->
<script lang="ts">
  import { sum } from "d3-array";
  import type { LearnerMatrix } from "../api/schema";
  import { selection } from "../state/selection.svelte";
  import { listed, percent } from "../ui/format";
  import {
    asFitted,
    dragSource,
    dropTarget,
    isOn,
    switchLearners,
    toggleCluster,
    toggleInfluence,
  } from "./actions.svelte";
  import ClusterMenu from "./ClusterMenu.svelte";
  import ClusterToggle from "./ClusterToggle.svelte";
  import { weightText } from "./figures";
  import { type Lane } from "./lanes";

  const PRIORS: Record<string, string> = {
    names: "Compares each sample with the classes' names, so it needs no shots.",
    attributes: "Predicts from the table of attributes, so it knows classes that have no shots.",
  };

  let { lane, matrix }: { lane: Lane; matrix: LearnerMatrix } = $props();

  const { names, cluster, first, last, collapsed } = $derived(lane);
  const members = $derived(lane.numbers.map((number) => asFitted(matrix.learners[number])));
  const share = $derived(sum(members, (member) => member.share));
  const nOn = $derived(members.filter((member) => member.on).length);
  const weight = $derived(collapsed ? 1 : members[0].weight);
  const [encoder, layer] = $derived(names[0].split(/(?=@[^@]*$)/));
  const tip = $derived(
    collapsed
      ? [names.join(", "), `${nOn} of ${names.length} are on. The bars are their average.`]
      : [
          names[0],
          PRIORS[names[0]] ?? (layer ? `Uses an inner layer of ${encoder}.` : ""),
          "Click to see its influence on the map and to set its weight.",
        ],
  );
  const on = $derived(names.some(isOn));
</script>

<div
  role="rowheader"
  class={{ first, last, grouped: cluster.members.length > 1 && !collapsed }}
  {...dragSource("learners", lane)}
  {...dropTarget("learners", cluster)}
>
  <span class="bracket"><ClusterToggle axis="learners" {lane} /></span>
  <button
    class="switch"
    role="switch"
    tabindex="-1"
    aria-checked={on}
    aria-label="Use {listed(names)}"
    data-tip={on ? "In the ensemble. Click to leave it out." : "Left out. Click to use it."}
    onclick={() => switchLearners(names, !on)}
  >
    <span class={{ partly: on && 0 < nOn && nOn < names.length }}><span></span></span>
  </button>
  <button
    class={["name small grow", { muted: !on }]}
    tabindex="-1"
    aria-pressed={collapsed ? undefined : selection.learner === names[0]}
    data-tip={tip.filter(Boolean).join("\n")}
    onclick={() => (collapsed ? toggleCluster("learners", cluster) : toggleInfluence(names[0]))}
  >
    {#if collapsed}
      <span class="members two-lines grow">{names.join(", ")}</span>
      <strong>{names.length}</strong>
    {:else}
      <span class="truncate">{encoder}</span>
      {#if layer}<span class="layer truncate muted">{layer}</span>{/if}
      {#if weight !== 1}<strong>×{weightText(weight)}</strong>{/if}
    {/if}
  </button>
  <ClusterMenu axis="learners" {lane} clusters={matrix.learner_clusters} />
</div>
<div
  role="gridcell"
  class={["share small number", { muted: share < 0.005 }]}
  data-tip={nOn ? `Has ${percent(share, 1)} of the say in the ensemble.` : "Off: it has no say."}
>
  {nOn ? percent(share) : "off"}
</div>

<style>
  div {
    --more-top: calc(50% - 8px);
    position: relative;
    display: flex;
    align-items: center;
    min-width: 0;
  }
  .share {
    justify-content: flex-end;
    padding-right: 8px;
  }
  .bracket {
    display: flex;
    flex: none;
    align-items: center;
    align-self: stretch;
    width: 16px;
    padding-left: 2px;
  }
  .grouped:not(.first) .bracket::before {
    align-self: flex-start;
    width: 5px;
    height: 100%;
    margin-left: 6px;
    border-left: 1px solid var(--border-strong);
    content: "";
  }
  .grouped.last .bracket::before {
    height: 55%;
    border-bottom: 1px solid var(--border-strong);
    border-bottom-left-radius: 4px;
  }
  .switch {
    flex: none;
    padding: 5px 2px;
    border-radius: 4px;
  }
  .switch span {
    display: block;
    border-radius: 6px;
  }
  .switch > span {
    width: 20px;
    padding: 2px;
    background: var(--faint);
  }
  .switch span span {
    width: 8px;
    height: 8px;
    background: var(--panel);
    transition: translate 0.1s;
  }
  [aria-checked="true"] > span {
    background: var(--text);
  }
  [aria-checked="true"] span span {
    translate: 8px;
  }
  .switch .partly span {
    translate: 4px;
  }
  .name {
    display: flex;
    align-items: center;
    align-self: stretch;
    padding-left: 3px;
    border-radius: 4px;
  }
  .name:hover > :global(:first-child),
  .name[aria-pressed="true"] > :global(:first-child) {
    text-decoration: underline;
    text-underline-offset: 2px;
  }
  .layer {
    flex: none;
    max-width: 60%;
  }
  .members {
    margin: 3px 0;
  }
  strong {
    flex: none;
    margin-left: 3px;
    padding: 0 3px;
    border-radius: 3px;
    background: var(--border);
    color: var(--text);
  }
</style>

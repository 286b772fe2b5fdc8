<!-- @component Whose errors the bars show, and which shade stands for which class. -->
<script lang="ts">
  import { sum } from "d3-array";
  import type { ErrorBars } from "../api/schema";
  import { project } from "../state/project.svelte";
  import { count, listed, plural } from "../ui/format";
  import { overlapColour, segmentColours } from "./colours";
  import { SEGMENTS } from "./rows";
  import { getSheet } from "./sheet.svelte";

  /** `lit` is the segment under the pointer. */
  let { bars, lit = $bindable() }: { bars: ErrorBars; lit?: number } = $props();

  const sheet = getSheet();
  const sizes = $derived(bars.segments.map((segment) => segment.classes.length));
  const [under, over] = $derived([false, true].map((side) => segmentColours(side, sizes)));
  /** Room for as many segments as a steer could bring, so that the chart below never moves. */
  const spare = $derived(Math.min(SEGMENTS, sum(sizes)) - sizes.length);
  const picked = $derived(sheet.picked.map(project.spoken));
  const whose = $derived(
    sheet.brushed.length ? ` of ${listed(sheet.brushed.map(project.spoken))}` : "",
  );
</script>

<div class="legend">
  <p
    class="truncate"
    data-tip="Each shot is predicted, among the seen classes, by an attribute model that was trained without it"
  >
    {#if !bars.shots}
      <strong>There is no shot yet.</strong>
      <span class="muted">Label a few samples to see errors here.</span>
    {:else}
      <strong>{count(bars.errors)} of {plural(bars.shots, "shot")}</strong>{whose}
      {bars.errors === 1 ? "is" : "are"} mispredicted.
      <span class="muted">
        {bars.errors ? "Long bars are most to blame." : "No attribute is to blame."}
      </span>
    {/if}
  </p>
  <ul class="small muted" aria-label="Legend">
    {#each bars.segments as { classes }, place (place)}
      <li
        class="row"
        data-tip={classes.length > 1
          ? `${listed(classes.map(project.spoken), 8)}. Brush fewer classes to tell them apart.`
          : `${project.spoken(classes[0])}. The more blame a class has in all, the stronger its shade and the nearer the centre it lies.`}
        onpointerenter={() => (lit = place)}
        onpointerleave={() => (lit = undefined)}
      >
        <span class="swatch">
          <span style:background={under[place]}></span><span style:background={over[place]}></span>
        </span>
        <span class="truncate">
          {classes.length > 1 ? `${count(classes.length)} others` : project.spoken(classes[0])}
        </span>
      </li>
    {/each}
    {#if picked.length > 2}
      <li
        class="row"
        data-tip="How many of {listed(picked)} have at least this much of the attribute"
      >
        1
        <span class="swatch">
          {#each [1, 2, 3] as n (n)}<span style:background={overlapColour(n, 3)}></span>{/each}
        </span>
        <span class="truncate">{count(picked.length)} unseen</span>
      </li>
    {:else}
      {#each picked as name, place (place)}
        <li class="row" data-tip="How much of each attribute the table gives this unseen class">
          <span class="swatch">
            <span class="wide" style:background={overlapColour(place + 1, picked.length)}></span>
          </span>
          <span class="truncate">{name}</span>
        </li>
      {/each}
    {/if}
    {#each { length: spare }, place (place)}<li aria-hidden="true"></li>{/each}
  </ul>
</div>

<style>
  .legend {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    padding: 8px 12px;
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(88px, 1fr));
    grid-auto-rows: 1lh;
    gap: 1px 10px;
  }
  li {
    gap: 4px;
    cursor: default;
  }
  .swatch {
    display: flex;
    flex: none;
    overflow: hidden;
    border-radius: 2px;
  }
  .swatch span {
    width: 7px;
    height: 10px;
  }
  .swatch .wide {
    width: 14px;
  }
</style>

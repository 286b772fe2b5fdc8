<!-- @component The diverging bars. Only the rows in sight are drawn, and one of them takes Tab. -->
<script lang="ts">
  import { max, sum } from "d3-array";
  import { tick, untrack } from "svelte";
  import type { ErrorBars } from "../api/schema";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import { listed } from "../ui/format";
  import { choices } from "./choices.svelte";
  import { segmentColours } from "./colours";
  import ErrorBar from "./ErrorBar.svelte";
  import Guide from "./Guide.svelte";
  import type { Row } from "./rows";
  import { getSheet } from "./sheet.svelte";
  import { inSight } from "./sight";
  import UnseenValues from "./UnseenValues.svelte";
  import WeightControl from "./WeightControl.svelte";
  import { figure } from "./words";

  interface Props {
    bars: ErrorBars;
    rows: Row[];
    lit?: number;
    /** The chart returns to its top when this changes. */
    arrangement: string;
  }
  let { bars, rows, lit, arrangement }: Props = $props();

  const HEADER = 26;
  /** The room that the guide needs, below a short chart. */
  const GUIDE = 160;
  const sheet = getSheet();
  let list: HTMLElement;
  let height = $state(0);
  let scrolled = $state(0);
  let focused = $state(0);

  const step = $derived(Math.max(26, Math.min(44, Math.floor((height - HEADER) / rows.length))));
  const shown = $derived(inSight(scrolled, height, step, rows.length));
  const active = $derived(shown.includes(focused) ? focused : Math.floor(scrolled / step));
  const longest = $derived(max(rows, (row) => Math.max(sum(row.under), sum(row.over))) || 1);
  const sizes = $derived(bars.segments.map((segment) => segment.classes.length));
  const [under, over] = $derived([false, true].map((side) => segmentColours(side, sizes)));
  const longNames = $derived(bars.attributes.some((name) => name.length > 18));
  const arranged = $derived(arrangement);

  $effect(() => {
    void arranged;
    list.scrollTo(0, 0);
    // The breakdown starts on the first row's longer bar, rather than empty.
    const { title, attributes, under, over } = untrack(() => rows[0]);
    choices.hovered = { title, attributes, over: sum(over) > sum(under) };
  });

  useShortcuts("Attributes", [
    { keys: ["ArrowUp", "ArrowDown"], label: "Go to the attribute above or below" },
    { keys: ["-", "+"], label: "Lower or raise its weight" },
    { keys: ["Enter"], label: "On a bar: pin it, to see its samples" },
    { keys: ["Escape"], label: "Unpin the bar", run: () => (choices.pinned = undefined) },
  ]);

  async function move(event: KeyboardEvent) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const control = (event.target as HTMLElement).dataset.control;
    if (!by || !control) return;
    event.preventDefault();
    focused = Math.max(0, Math.min(rows.length - 1, focused + by));
    await tick();
    list.querySelector<HTMLElement>(`[data-place="${focused}"] [data-control=${control}]`)?.focus();
  }
</script>

<!-- svelte-ignore a11y_no_static_element_interactions (the keys come from the rows' controls) -->
<div
  class={["chart grow scroll", { longNames }]}
  data-repeats="fast"
  bind:this={list}
  bind:clientHeight={height}
  onscroll={() => (scrolled = list.scrollTop)}
  onkeydown={move}
>
  <div class="line head small muted" style:height="{HEADER}px">
    <span class="row" data-tip="Click a name to lower its weight by 0.1; Shift-click to raise it">
      <span class="grow">Attribute</span> Weight
    </span>
    <span
      class="row"
      data-tip="The model saw too little of the attribute, and so chose a class that lacks it. The full width is a score of {figure(
        longest,
      )} a shot."
    >
      <span class="grow truncate end">← Under-predicted</span>
    </span>
    <span
      class="truncate middle"
      data-tip={sheet.picked.length
        ? `How much of each attribute the table gives ${listed(sheet.picked.map(project.spoken))}`
        : "Click unseen classes on the map to see their attributes here"}
    >
      Unseen
    </span>
    <span
      class="truncate"
      data-tip="The model saw too much of the attribute, and so chose a class that has it. The full width is a score of {figure(
        longest,
      )} a shot."
    >
      Over-predicted →
    </span>
  </div>
  <ul style:height="{rows.length * step}px" aria-label="Attributes">
    {#each shown as place (rows[place].title)}
      {const row = $derived(rows[place])}
      {const tabindex = $derived(place === active ? 0 : -1)}
      <li
        class={["line", row.kind]}
        data-place={place}
        data-attribute={row.title}
        style:top="{place * step}px"
        style:height="{step}px"
        onfocusin={() => (focused = place)}
      >
        <WeightControl {row} {tabindex} />
        <ErrorBar {row} over={false} {bars} colours={under} {longest} {lit} {tabindex} />
        <UnseenValues {row} />
        <ErrorBar {row} over {bars} colours={over} {longest} {lit} {tabindex} />
      </li>
    {/each}
  </ul>
  {#if height - HEADER - rows.length * step > GUIDE && !choices.search}
    <div class="guide" data-unsaved><Guide /></div>
  {/if}
</div>

<style>
  .chart {
    --names: clamp(160px, 20%, 210px);
    scroll-padding-top: 30px;
  }
  .longNames {
    --names: clamp(220px, 37%, 320px);
  }
  .line {
    display: grid;
    grid-template-columns: var(--names) minmax(0, 1fr) clamp(76px, 13%, 140px) minmax(0, 1fr);
    align-items: center;
    column-gap: 6px;
    width: 100%;
    padding: 0 12px;
  }
  .head {
    position: sticky;
    z-index: 1;
    top: 0;
    border-block: 1px solid var(--border);
    background: var(--panel);
    cursor: default;
  }
  .end {
    text-align: right;
  }
  .guide {
    border-top: 1px solid var(--border);
  }
  .middle {
    text-align: center;
  }
  ul {
    position: relative;
  }
  li {
    position: absolute;
  }
  li:hover {
    --shown: 1;
    background: var(--sunken);
  }
  li:focus-within {
    --shown: 1;
  }
</style>

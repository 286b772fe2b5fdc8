<!-- @component Cards for any number of rows, fetched as they scroll into sight. -->
<script lang="ts">
  import { range } from "d3-array";
  import type { Snippet } from "svelte";
  import type { Sample } from "../api/schema";
  import { project } from "../state/project.svelte";
  import SampleCard from "./SampleCard.svelte";
  import SamplePage from "./SamplePage.svelte";

  interface Props {
    rows: number[];
    /** One line that scrolls sideways. */
    strip?: boolean;
    /** The grid scrolls back to its start when this changes; by default, when its first row does. */
    listing?: unknown;
    /** Draws each sample, where a plain `SampleCard` will not do. */
    card?: Snippet<[Sample]>;
  }
  let { rows, strip, listing, card }: Props = $props();

  /** Cards are costly to mount, and a strip shows few. */
  const size = $derived(strip ? 14 : 48);
  let grid = $state<HTMLElement>();
  const subject = $derived(listing ?? rows[0]);
  let pages = $derived((void subject, 1));

  $effect(() => {
    void subject;
    grid?.scrollTo(0, 0);
  });

  function extendInSight(end: Element) {
    const options = { root: end.parentElement, rootMargin: "400px" };
    const observer = new IntersectionObserver(([seen]) => seen.isIntersecting && pages++, options);
    observer.observe(end);
    return () => observer.disconnect();
  }

  function rollSideways(event: WheelEvent) {
    if (strip && !event.deltaX) grid!.scrollLeft += event.deltaY;
  }
</script>

{#snippet plain(sample: Sample)}<SampleCard {sample} />{/snippet}

<div
  bind:this={grid}
  class={["grid scroll", { strip }]}
  style:--width="var(--card-width, {project.overview.has_images ? 104 : 196}px)"
  onwheel={rollSideways}
>
  {#each range(0, Math.min(rows.length, pages * size), size) as start (start)}
    <SamplePage rows={rows.slice(start, start + size)} card={card ?? plain} />
  {/each}
  {#if rows.length > pages * size}
    {#key pages}<div {@attach extendInSight}></div>{/key}
  {/if}
</div>

<style>
  .grid {
    position: relative;
    display: grid;
    flex: 1 1 auto;
    grid-auto-rows: max-content;
    grid-template-columns: repeat(auto-fill, minmax(var(--width), 1fr));
    gap: 6px;
    min-height: 0;
    padding: var(--grid-padding, 8px 12px);
  }
  .strip {
    grid-auto-columns: var(--width);
    grid-auto-flow: column;
    grid-template-columns: none;
    overflow-y: hidden;
  }
</style>

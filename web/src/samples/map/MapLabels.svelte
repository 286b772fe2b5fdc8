<!-- @component Class names on their regions, and each shot's content beside its star. -->
<script lang="ts">
  import { imageUrl } from "../../api/client";
  import { project } from "../../state/project.svelte";
  import { querySamples } from "../../state/query.svelte";
  import ClassChip from "../../ui/ClassChip.svelte";
  import { NAME_FONT } from "../../ui/placement";
  import { display, type Lens } from "../lens.svelte";
  import { placeLabels, type Label } from "./labels";
  import { locate, type Mark, type View } from "./paint";

  interface Props {
    points: Float32Array;
    marks: Mark[];
    view: View;
    lens: Lens;
  }
  let { points, marks, view, lens }: Props = $props();

  const SETTLE_MS = 160;
  let labels = $state.raw<{ names: Label[]; shots: Label[] }>({ names: [], shots: [] });

  $effect(() => {
    const taken = lens.proposed.map(({ row }) => {
      const [x, y] = locate(points, row, view);
      return { left: x - 7, top: y - 7, width: 14, height: 14 };
    });
    if (lens.coverage || lens.learner)
      taken.push({ left: 0, top: 0, width: view.width, height: 34 });
    const inputs = [marks, view, { names: display.names, shots: display.shots }, taken] as const;
    const timer = setTimeout(() => (labels = placeLabels(...inputs)), SETTLE_MS);
    return () => clearTimeout(timer);
  });

  const texts = querySamples(
    () => (project.overview.has_images ? [] : labels.shots.map(({ row }) => row)),
    { everyRevision: false },
  );

  function placed(label: Label) {
    const [x, y] = locate(points, label.row, view);
    const number = project.predictions.classes[label.row];
    return { ...label, x, y, left: x + label.left, top: y + label.top, number };
  }
  const shots = $derived(labels.shots.map(placed));
  const names = $derived(labels.names.map(placed).filter(({ number }) => project.classes[number]));
</script>

<svg width={view.width} height={view.height} aria-hidden="true">
  {#each shots as { row, x, y, left, top, width, height } (row)}
    {const [dx, dy] = $derived([left + width / 2 - x, top + height / 2 - y])}
    {const clear = $derived(5 / Math.hypot(dx, dy))}
    <line x1={x + clear * dx} y1={y + clear * dy} x2={x + dx} y2={y + dy} />
  {/each}
</svg>
{#each shots as { row, left, top, width, height, number } (row)}
  <div
    class="shot small"
    data-shot={row}
    style:translate="{left}px {top}px"
    style:width="{width}px"
    style:height="{height}px"
    style:border-color={project.colour(number)}
  >
    {#if project.overview.has_images}
      <img src={imageUrl(row)} alt="" draggable="false" />
    {:else}
      <span class="two-lines">
        {texts.current?.find((sample) => sample.row === row)?.text?.slice(0, 120)}
      </span>
    {/if}
  </div>
{/each}
{#each names as { row, left, top, width, height, number } (row)}
  <div
    class="name row"
    style:font={NAME_FONT}
    style:translate="{left}px {top}px"
    style:max-width="{Math.ceil(width) + 2}px"
    style:height="{height}px"
  >
    <ClassChip name={project.classes[number].name} brief />
  </div>
{/each}

<style>
  svg,
  div {
    position: absolute;
    top: 0;
    left: 0;
  }
  svg,
  .name,
  .shot > * {
    pointer-events: none;
  }
  line {
    stroke: var(--muted);
  }
  .shot {
    overflow: hidden;
    border: 2px solid;
    border-radius: 4px;
    background: var(--panel);
  }
  .shot:has(span) {
    border-width: 1px;
  }
  img {
    display: block;
    width: 100%;
    height: 100%;
    object-fit: cover;
  }
  span {
    margin: 2px 4px;
  }
  .name {
    padding: 0 5px 0 3px;
    border: 1px solid var(--border-strong);
    border-radius: 9px;
    background: color-mix(in srgb, var(--panel) 92%, transparent);
  }
</style>

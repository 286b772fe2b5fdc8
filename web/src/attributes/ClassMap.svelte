<!-- @component A t-SNE map of the classes by their attributes, to brush and click. -->
<script lang="ts">
  import Maximize from "@lucide/svelte/icons/maximize";
  import { sort } from "d3-array";
  import { pointer, select } from "d3-selection";
  import { zoom, zoomIdentity } from "d3-zoom";
  import { api } from "../api/client";
  import { query, rowless } from "../state/query.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import { percent, plural } from "../ui/format";
  import { choices } from "./choices.svelte";
  import ClassMark from "./ClassMark.svelte";
  import { placeNames, spread } from "./arrangement";
  import { getSheet } from "./sheet.svelte";

  const CLICK_SLACK = 4;
  const CROWD = 120;

  const sheet = getSheet();
  const layout = query(() => !!sheet.version && api.GET("/api/attributes/map"), {
    everyRevision: false,
    renumber: rowless,
  });
  let svg: SVGSVGElement;
  let width = $state(0);
  let height = $state(0);
  let transform = $state.raw(zoomIdentity);
  let brush = $state<{ from: number[]; to: number[]; on?: string }>();

  const points = $derived(spread(layout.current ?? [], width, height));
  const marks = $derived.by(() => {
    const chosen = new Set(choices.classes);
    const placed = sheet.summary.classes.flatMap((c) => {
      const point = points.get(c.name);
      return point
        ? {
            ...c,
            x: transform.applyX(point.x),
            y: transform.applyY(point.y),
            chosen: chosen.has(c.name),
          }
        : [];
    });
    // The later a mark comes, the higher it lies and the sooner it gets its name.
    return sort(
      placed.filter((c) => c.x > 0 && c.x < width && c.y > 0 && c.y < height),
      (c) => (c.chosen ? 4 : 0) + (c.shots ? c.errors / c.shots : 2),
    );
  });
  const radius = $derived(marks.length > 4 * CROWD ? 2.5 : marks.length > CROWD ? 3.5 : 4.5);
  const names = $derived(placeNames(marks.toReversed(), radius, width, height));
  const box = $derived.by(() => {
    if (!brush || Math.hypot(...brush.to.map((to, i) => to - brush!.from[i])) < CLICK_SLACK) return;
    const [[x, right], [y, bottom]] = [0, 1].map((i) => sort([brush!.from[i], brush!.to[i]]));
    return { x, y, width: right - x, height: bottom - y };
  });

  // The main button brushes, so the map is moved by the wheel or dragged with another button.
  const zooming = zoom<SVGSVGElement, unknown>()
    .scaleExtent([1, 30])
    .filter((event) => event.type === "wheel" || event.button > 0)
    .on("zoom", (event) => (transform = event.transform));

  $effect(() => {
    const bounds: [[number, number], [number, number]] = [
      [0, 0],
      [width, height],
    ];
    select(svg).call(zooming.extent(bounds).translateExtent(bounds));
  });

  function press(event: PointerEvent) {
    if (event.button) return;
    const on = (event.target as Element).closest<SVGElement>("[data-class]")?.dataset.class;
    brush = { from: pointer(event, svg), to: pointer(event, svg), on };
    svg.setPointerCapture(event.pointerId);
  }

  function release({ shiftKey }: PointerEvent) {
    if (box) {
      const { x, y, width, height } = box;
      const inside = marks.filter(
        (c) => c.shots && c.x >= x && c.x <= x + width && c.y >= y && c.y <= y + height,
      );
      const kept = shiftKey ? choices.classes : sheet.picked;
      choices.classes = [...new Set([...kept, ...inside.map((c) => c.name)])];
    } else if (brush?.on !== undefined) choices.toggle(brush.on);
    brush = undefined;
  }

  function tip({ name, shots, errors }: (typeof marks)[number]) {
    if (!shots) return `${name}\nUnseen. Click to compare its attributes with the errors.`;
    return `${name}\n${percent(errors / shots)} of its ${plural(shots, "shot")} mispredicted`;
  }
</script>

<div class="map grow" bind:clientWidth={width} bind:clientHeight={height}>
  <svg
    bind:this={svg}
    {width}
    {height}
    role="img"
    aria-label="Map of the classes. The list has the same choices."
    onpointerdown={press}
    onpointermove={(event) => brush && (brush.to = pointer(event, svg))}
    onpointerup={release}
    onpointercancel={() => (brush = undefined)}
    oncontextmenu={(event) => event.preventDefault()}
  >
    {#each names as { mark, leader } (mark.name)}
      {#if leader}<line x1={mark.x} y1={mark.y} x2={leader.x} y2={leader.y} />{/if}
    {/each}
    {#each marks as mark (mark.name)}
      <g transform="translate({mark.x} {mark.y})" data-class={mark.name} data-tip={tip(mark)}>
        <circle r={radius + 3} fill="transparent" />
        <ClassMark seen={mark.shots > 0} chosen={mark.chosen} {radius} />
      </g>
    {/each}
    {#each names as { mark, text, x, y } (mark.name)}
      <text
        {x}
        {y}
        class={{ chosen: mark.chosen, muted: !mark.chosen && mark.shots }}
        data-class={mark.name}
        data-tip={tip(mark)}
      >
        {text}
      </text>
    {/each}
    {#if box}<rect {...box} />{/if}
  </svg>
  <div class="corner row" data-unsaved>
    {#if layout.error}<span class="small muted">{layout.error}</span>{/if}
    {#if layout.loading}{#if !layout.current}<span class="small muted">
          Laying out the classes
        </span>{/if}<Busy />{/if}
    {#if transform.k > 1}
      <Button
        icon={Maximize}
        kind="plain"
        small
        tip="Show the whole map. Drag with the right button to move it."
        onclick={() => select(svg).call(zooming.transform, zoomIdentity)}
      />
    {/if}
  </div>
</div>

<style>
  .map {
    position: relative;
  }
  svg {
    position: absolute;
    cursor: crosshair;
    touch-action: none;
    user-select: none;
  }
  [data-class] {
    cursor: pointer;
  }
  text {
    font-size: var(--small);
    dominant-baseline: central;
    text-anchor: middle;
    paint-order: stroke;
    stroke: var(--panel);
    stroke-linejoin: round;
    stroke-width: 3;
  }
  text.chosen {
    font-weight: 600;
  }
  line {
    stroke: var(--faint);
  }
  rect {
    fill: var(--brushed);
    fill-opacity: 0.12;
    stroke: var(--brushed);
  }
  .corner {
    position: absolute;
    top: 8px;
    right: 8px;
  }
</style>

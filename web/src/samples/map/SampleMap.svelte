<!-- @component The map: pan, zoom, hover, click and lasso. -->
<script lang="ts" module>
  import { zoom, zoomIdentity } from "d3-zoom";

  let transform = $state.raw(zoomIdentity);
</script>

<script lang="ts">
  import { pointer, select } from "d3-selection";
  import { untrack } from "svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { project } from "../../state/project.svelte";
  import { selection } from "../../state/selection.svelte";
  import { theme } from "../../state/theme.svelte";
  import { display, type Lens } from "../lens.svelte";
  import HoverCard from "./HoverCard.svelte";
  import MapCanvas from "./MapCanvas.svelte";
  import MapLabels from "./MapLabels.svelte";
  import MapLegend from "./MapLegend.svelte";
  import MapTools from "./MapTools.svelte";
  import { bounds, enclosed, level, locate, pick, viewOf } from "./paint";
  import { layers as sortIntoLayers, randomOrder } from "./scene";
  import { pack } from "./stamps";

  let { points, lens }: { points: Float32Array; lens: Lens } = $props();

  type Place = [x: number, y: number];
  const RINGED = 24;
  const PAN_STEP = 60;
  let surface = $state<HTMLElement>();
  let ring = $state<Element>();
  let width = $state(0);
  let height = $state(0);
  let hovered = $state<number>();
  let lasso = $state.raw<Place[]>();
  let lassoed = false;
  /** The samples under the last press and the last single click. Marks can move during either. */
  let pressed: number | undefined;
  let clicked: number | undefined;

  const order = randomOrder(project.overview.encoded);
  const extent = $derived(bounds(points));
  const view = $derived(viewOf(extent, width, height, transform));
  const layers = $derived(
    sortIntoLayers(points, order, {
      predictions: project.predictions,
      colours: project.classes.map((_, number) => pack(project.colour(number))),
      grey: pack(theme.token("--faint")),
      unsure: project.overview.unsure_below,
      admitted: lens.admitted,
      emphasised: lens.emphasised,
      influence: lens.coverage ? undefined : lens.influence,
      coverage: lens.coverage && { ...lens.coverage, colour: pack(lens.coverage.colour) },
    }),
  );
  const shown = $derived(level(layers, view));
  const focused = $derived(hovered ?? lens.pointed);

  const lassos = (event: MouseEvent) => event.type !== "wheel" && (event.shiftKey || display.lasso);
  const zoomer = zoom<HTMLElement, unknown>()
    .scaleExtent([0.8, 500])
    .clickDistance(3)
    .filter((event) => !event.button && event.type !== "dblclick" && !lassos(event))
    .on("zoom", (event) => ([transform, hovered] = [event.transform, undefined]));
  const target = $derived(select(surface!));

  $effect(
    () =>
      void target.call(zoomer).call(
        zoomer.transform,
        untrack(() => transform),
      ),
  );

  function under(event: MouseEvent): number | undefined {
    const shot = (event.target as HTMLElement).dataset.shot;
    return shot ? Number(shot) : pick(shown.marks, ...pointer(event, surface));
  }

  function onpointerdown(event: PointerEvent) {
    [lassoed, pressed] = [false, under(event)];
    if (!event.button && lassos(event)) lasso = [pointer(event, surface)];
  }

  function onpointermove(event: PointerEvent) {
    if (lasso) surface!.setPointerCapture(event.pointerId);
    lasso &&= [...lasso, pointer(event, surface)];
    hovered = event.buttons ? undefined : under(event);
  }

  function onpointerup() {
    const [outline, [x, y]] = [lasso, lasso?.[0] ?? [0, 0]];
    lasso = undefined;
    lassoed = Boolean(outline?.some((place) => Math.hypot(place[0] - x, place[1] - y) > 4));
    if (lassoed) selection.set(enclosed(layers, outline!, view), { label: "in the lasso" });
  }

  function onclick(event: MouseEvent) {
    if (lassoed || event.detail > 1) return;
    const row = (clicked = pressed);
    if (row === undefined) selection.clear();
    else if (event.shiftKey || event.ctrlKey || event.metaKey) selection.toggle(row);
    else selection.set([row], { label: "clicked on the map" });
  }

  function onkeydown(event: KeyboardEvent) {
    const by = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[
      event.key
    ];
    if (by) {
      zoomer.translateBy(
        target,
        (by[0] * PAN_STEP) / transform.k,
        (by[1] * PAN_STEP) / transform.k,
      );
    } else if (event.key === "Enter") {
      const corners: Place[] = [
        [0, 0],
        [width, 0],
        [width, height],
        [0, height],
      ];
      selection.set(enclosed(layers, corners, view), { label: "in view" });
    } else return;
    event.preventDefault();
  }
</script>

<div class="frame grow">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (an application is interactive) -->
  <div
    bind:this={surface}
    bind:clientWidth={width}
    bind:clientHeight={height}
    class="surface"
    role="application"
    aria-label="Map"
    tabindex="0"
    style:cursor={hovered !== undefined ? "pointer" : display.lasso || lasso ? "crosshair" : "grab"}
    {onpointerdown}
    {onpointermove}
    {onpointerup}
    {onclick}
    {onkeydown}
    onpointercancel={() => (lasso = undefined)}
    onpointerleave={() => (hovered = undefined)}
    ondblclick={() => (navigation.sample = clicked)}
  >
    {#if width && height}
      <MapCanvas {layers} {shown} {view} />
      <MapLabels {points} marks={shown.marks} {view} {lens} />
      <svg {width} {height} aria-hidden="true">
        <g class="plane" transform="matrix({view.scaleX} 0 0 {view.scaleY} {view.left} {view.top})">
          {#if lasso}
            <polygon
              points={lasso
                .map(([x, y]) => [(x - view.left) / view.scaleX, (y - view.top) / view.scaleY])
                .join(" ")}
            />
          {/if}
        </g>
        {#each selection.rows.length <= RINGED ? selection.rows : [] as row (row)}
          <circle r="8" transform="translate({locate(points, row, view)})" />
        {/each}
        {#each lens.proposed as { row, sign } (row)}
          <g transform="translate({locate(points, row, view)})">
            <circle class="proposed" r="7" />
            <path d={sign > 0 ? "M-4 0h8M0-4v8" : "M-4 0h8"} />
          </g>
        {/each}
        {#if focused !== undefined}
          <circle
            bind:this={ring}
            class="focus"
            r="10"
            transform="translate({locate(points, focused, view)})"
          />
        {/if}
      </svg>
    {/if}
  </div>
  <MapTools
    zoomBy={(factor) => zoomer.scaleBy(target, factor)}
    fit={() => zoomer.transform(target, zoomIdentity)}
  />
</div>
<MapLegend {lens} sampled={!shown.complete} />
{#if hovered !== undefined && ring}<HoverCard row={hovered} beside={ring} />{/if}

<style>
  .frame {
    position: relative;
  }
  .surface {
    position: absolute;
    inset: 0;
    overflow: hidden;
    outline-offset: -2px;
    touch-action: none;
    user-select: none;
  }
  svg {
    position: absolute;
    pointer-events: none;
  }
  circle,
  polygon {
    fill: none;
    stroke: var(--text);
    stroke-width: 1.5;
    vector-effect: non-scaling-stroke;
  }
  polygon {
    fill: var(--text);
    fill-opacity: 0.06;
    stroke-dasharray: 4 3;
  }
  .focus {
    stroke-width: 2.5;
  }
  .proposed {
    fill: var(--text);
    stroke: var(--panel);
  }
  path {
    stroke: var(--panel);
    stroke-width: 2;
  }
</style>

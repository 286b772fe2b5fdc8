<!-- @component The Samples view. `children` lead its toolbar. -->
<script lang="ts" module>
  let classesChosen = $state<boolean>();
</script>

<script lang="ts">
  import Palette from "@lucide/svelte/icons/palette";
  import type { Snippet } from "svelte";
  import { api, RAW } from "../api/client";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { rowsWhere } from "../state/rows";
  import { selection } from "../state/selection.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import ClassList from "../ui/ClassList.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import SaveMenu from "../ui/SaveMenu.svelte";
  import { Lens } from "./lens.svelte";
  import LensBar from "./LensBar.svelte";
  import SampleMap from "./map/SampleMap.svelte";
  import Search from "./Search.svelte";
  import Strip from "./Strip.svelte";

  let { children }: { children: Snippet } = $props();

  /** From this width there is room for the list of classes beside the map. */
  const WIDE = 860;
  const lens = new Lens();
  let width = $state(0);
  let figure = $state<HTMLElement>();
  const classesShown = $derived(classesChosen ?? width >= WIDE);

  const version = $derived(project.status?.map);
  const layout = query(() => (void version, api.GET("/api/map", RAW)), { everyRevision: false });
  const points = $derived(layout.current && new Float32Array(layout.current));

  const keyOf = (number: number) => `class ${project.classes[number].id}`;
  const active = $derived(
    project.classes.find((_, number) => keyOf(number) === selection.origin?.key)?.name,
  );

  function selectClass(name: string) {
    if (name === active) return selection.clear();
    const { classes, confidence } = project.predictions;
    const number = project.classNumber(name);
    const rows = rowsWhere(classes, (own, row) => own === number && (lens.admitted?.[row] ?? 1));
    rows.sort((a, b) => confidence[a] - confidence[b]);
    selection.set(rows, { label: `of ${name}, least sure first`, key: keyOf(number) });
  }
</script>

<section class="panel" aria-label="Samples" bind:clientWidth={width}>
  <div class="toolbar">
    {@render children()}
    <h2>Samples</h2>
    <Search {lens} />
    <Button
      tip="Which samples to label and which shots to drop, in the selection if there is one"
      onclick={() => navigation.ask("recommend_shots")}
    >
      Suggest shots
    </Button>
    <span class="icons row">
      <Button
        icon={Palette}
        aria-label="Classes"
        tip="List and edit the classes"
        pressed={classesShown}
        onclick={() => (classesChosen = !classesShown)}
      />
      <SaveMenu view={figure} name="map" />
    </span>
  </div>
  <div class="middle grow" bind:this={figure}>
    <div class="map grow">
      {#if points}
        <SampleMap {points} {lens} />
        <LensBar {lens} />
      {:else if layout.error}
        <EmptyState title="The map could not be drawn">
          {layout.error}
          {#snippet actions()}<Button onclick={layout.refresh}>Try again</Button>{/snippet}
        </EmptyState>
      {:else}
        <div class="waiting"><Busy label="Laying out the map" /></div>
      {/if}
    </div>
    {#if classesShown}
      <div class="classes">
        <ClassList {active} onpick={selectClass} onhover={(name) => (lens.pointedClass = name)} />
      </div>
    {/if}
  </div>
  <Strip {lens} />
</section>

<style>
  .toolbar {
    padding-left: 6px;
  }
  h2 {
    margin: 0 6px 0 -2px;
  }
  .icons {
    gap: 0;
  }
  .middle {
    display: flex;
  }
  .map,
  .classes {
    position: relative;
    display: flex;
    flex-direction: column;
  }
  .classes {
    flex: none;
    width: clamp(220px, 25%, 320px);
    border-left: 1px solid var(--border);
  }
  .waiting {
    margin: auto;
  }
</style>

<script lang="ts">
  import Hand from "@lucide/svelte/icons/hand";
  import Lasso from "@lucide/svelte/icons/lasso";
  import Layers from "@lucide/svelte/icons/layers";
  import Maximize from "@lucide/svelte/icons/maximize";
  import Minus from "@lucide/svelte/icons/minus";
  import Plus from "@lucide/svelte/icons/plus";
  import { useShortcuts } from "../../state/shortcuts.svelte";
  import Button from "../../ui/Button.svelte";
  import Menu from "../../ui/Menu.svelte";
  import { display } from "../lens.svelte";

  let { zoomBy, fit }: { zoomBy: (factor: number) => void; fit: () => void } = $props();

  const STEP = 1.6;

  useShortcuts("Map", [
    { keys: ["+", "="], label: "Zoom in", held: true, run: () => zoomBy(STEP) },
    { keys: ["-"], label: "Zoom out", held: true, run: () => zoomBy(1 / STEP) },
    { keys: ["0"], label: "Show the whole map", run: () => fit() },
    {
      keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
      label: "Pan, with the map in focus",
    },
    { keys: ["Enter"], label: "Select all in view, with the map in focus" },
    { keys: ["Shift+Drag"], label: "Lasso" },
    { keys: ["Shift+Click"], label: "Add a sample to the selection" },
  ]);
</script>

<div class="tools" role="group" aria-label="Map tools" data-unsaved>
  <Button
    icon={Hand}
    small
    tip="Drag to pan"
    pressed={!display.lasso}
    onclick={() => (display.lasso = false)}
  />
  <Button
    icon={Lasso}
    small
    aria-label="Lasso"
    tip="Drag to lasso. Holding Shift does so too."
    pressed={display.lasso}
    onclick={() => (display.lasso = true)}
  />
  <hr />
  <Button icon={Plus} small tip="Zoom in" onclick={() => zoomBy(STEP)} />
  <Button icon={Minus} small tip="Zoom out" onclick={() => zoomBy(1 / STEP)} />
  <Button icon={Maximize} small tip="Show the whole map" onclick={fit} />
  <hr />
  <Menu icon={Layers} small tip="Labels on the map" placement="right-start">
    <label class="row"><input type="checkbox" bind:checked={display.names} /> Class names</label>
    <label class="row">
      <input type="checkbox" bind:checked={display.shots} /> What each shot shows
    </label>
  </Menu>
</div>

<style>
  .tools {
    position: absolute;
    top: 8px;
    left: 8px;
    display: grid;
    gap: 1px;
    padding: 2px;
    border: 1px solid var(--border);
    border-radius: 8px;
    background: var(--panel);
  }
  hr {
    margin: 2px;
  }
  label {
    padding: 6px 8px;
  }
</style>

<!-- @component Below the map: the selected samples, the shots, or suggested shots. -->
<script lang="ts" module>
  import type { Snippet } from "svelte";
  import type { Lens } from "./lens.svelte";

  export interface StripProps {
    lens: Lens;
    /** Whether there is room for a grid, and not just one line. */
    tall: boolean;
    /** Draws the strip's bar around a list's own tools. */
    header: Snippet<[Snippet]>;
  }
</script>

<script lang="ts">
  import ChevronsDown from "@lucide/svelte/icons/chevrons-down";
  import ChevronsUp from "@lucide/svelte/icons/chevrons-up";
  import { untrack } from "svelte";
  import { whenAsked } from "../state/navigation.svelte";
  import { selection } from "../state/selection.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Button from "../ui/Button.svelte";
  import { count } from "../ui/format";
  import Segmented from "../ui/Segmented.svelte";
  import { FOUND } from "./filter.svelte";
  import SelectedSamples from "./SelectedSamples.svelte";
  import ShotList from "./ShotList.svelte";
  import Suggestions from "./Suggestions.svelte";

  let { lens }: { lens: Lens } = $props();

  const LISTS = { selected: SelectedSamples, shots: ShotList, suggested: Suggestions };
  let list = $state<keyof typeof LISTS>("shots");
  let tall = $state(false);
  let asked = $state(0);
  const List = $derived(LISTS[list]);
  const options = $derived([
    { value: "selected", label: `${count(selection.rows.length)} selected` },
    { value: "shots", label: "Shots" },
    { value: "suggested", label: "Suggested" },
  ] as const);

  $effect(() => {
    const { origin } = selection;
    untrack(() => {
      const quiet = origin?.key === "shots" || (origin?.key === FOUND && list === "suggested");
      if (origin && !quiet) list = "selected";
      else if (!origin && list === "selected") list = "shots";
    });
  });

  whenAsked("recommend_shots", () => ([list, asked] = ["suggested", asked + 1]));
  useShortcuts("Strip", [{ keys: ["G"], label: "One line, or a grid", run: () => (tall = !tall) }]);
</script>

{#snippet header(tools: Snippet)}
  <div class="bar row">
    <span class="small row lists">
      <Segmented label="What to list" {options} bind:value={list} />
    </span>
    <span class="row grow">{@render tools()}</span>
    <Button
      icon={tall ? ChevronsDown : ChevronsUp}
      small
      tip={tall ? "Show one line" : "Show a grid"}
      onclick={() => (tall = !tall)}
    />
  </div>
{/snippet}

<section class={{ tall }} aria-label="Samples strip">
  {#key asked}<List {lens} {tall} {header} />{/key}
</section>

<style>
  section {
    --content-height: clamp(64px, 9vh, 112px);
    --grid-padding: 0 12px 4px;
    display: flex;
    flex: none;
    flex-direction: column;
    height: calc(var(--content-height) + 107px);
    border-top: 1px solid var(--border);
  }
  .tall {
    /* The map keeps room for its tools. */
    height: min(64%, 100% - 256px);
  }
  .bar {
    flex: none;
    height: 38px;
    padding: 0 8px 0 12px;
  }
  .lists {
    --control: 26px;
    flex: none;
  }
</style>

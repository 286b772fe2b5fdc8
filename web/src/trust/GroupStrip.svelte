<!-- @component A group of samples that can be labelled together, as far as they are ticked. -->
<script lang="ts">
  import MapIcon from "@lucide/svelte/icons/map";
  import type { Snippet } from "svelte";
  import { SvelteMap } from "svelte/reactivity";
  import { answer, label, setAside } from "../state/edits";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { selection } from "../state/selection.svelte";
  import Button from "../ui/Button.svelte";
  import ClassMenu from "../ui/ClassMenu.svelte";
  import { count } from "../ui/format";
  import { classesIn } from "../ui/labelSets";
  import SampleCard from "../ui/SampleCard.svelte";
  import SampleGrid from "../ui/SampleGrid.svelte";

  interface Props {
    rows: number[];
    title: string;
    /** What they are, in words that follow a count. */
    origin: string;
    /** The words on the button that asks for a class. */
    action: string;
    /** How many are ticked to begin with, where the user should see what becomes a shot. */
    ticks?: number;
    first?: string[];
    note?: Snippet;
  }
  let { rows, title, origin, action, ticks = Infinity, first, note }: Props = $props();

  const choices = new SvelteMap<number, boolean>();
  const ticked = $derived(rows.filter((row, place) => choices.get(row) ?? place < ticks));

  function showOnMap() {
    selection.set(rows, { label: origin });
    navigation.go("samples");
  }
</script>

<li aria-label={title}>
  <div class="head row">
    <h3>{title}</h3>
    <span class="muted truncate row grow">
      {#if ticked.length < rows.length}
        {count(ticked.length)} ticked
        <Button small kind="quiet" onclick={() => rows.forEach((row) => choices.set(row, true))}>
          Tick all
        </Button>
      {/if}
      {@render note?.()}
    </span>
    <ClassMenu
      small
      label={action}
      first={project.overview.multilabel ? first?.flatMap(classesIn) : first}
      disabled={!ticked.length}
      onpick={(name) =>
        project.overview.multilabel ? answer(ticked, { [name]: true }) : label(ticked, name)}
    />
    <Button
      small
      tip="They belong to no class: they teach nothing and get no label"
      disabled={!ticked.length}
      onclick={() => setAside(ticked)}
    >
      Junk
    </Button>
    <Button small icon={MapIcon} tip="Show them on the map" onclick={showOnMap} />
  </div>
  <SampleGrid {rows} strip>
    {#snippet card(sample)}
      <SampleCard
        {sample}
        checked={ticked.includes(sample.row)}
        onclick={() => choices.set(sample.row, !ticked.includes(sample.row))}
      />
    {/snippet}
  </SampleGrid>
</li>

<style>
  li {
    border-bottom: 1px solid var(--border);
  }
  .head {
    padding: 10px 8px 0 12px;
  }
</style>

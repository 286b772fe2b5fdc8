<!-- @component The selected samples, and what can be done to all of them at once. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import X from "@lucide/svelte/icons/x";
  import { untrack } from "svelte";
  import { label, setAside } from "../state/edits";
  import { JUNK, project, SHOT } from "../state/project.svelte";
  import { selection } from "../state/selection.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Button from "../ui/Button.svelte";
  import ClassMenu from "../ui/ClassMenu.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import Menu from "../ui/Menu.svelte";
  import MenuItem from "../ui/MenuItem.svelte";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import { ShownPredictions } from "./shown.svelte";
  import type { StripProps } from "./Strip.svelte";
  import StripCard from "./StripCard.svelte";
  import UpdateCards from "./UpdateCards.svelte";

  let { lens, tall, header }: StripProps = $props();

  const id = $props.id();
  const rows = $derived(selection.rows);
  const origin = $derived(selection.origin);
  const { classes, confidence, flags } = $derived(project.predictions);
  const shots = $derived(rows.filter((row) => flags[row] & SHOT));
  const junk = $derived(rows.filter((row) => flags[row] & JUNK));
  const predicted = $derived(rows.filter((row) => !flags[row] && classes[row] >= 0));

  const shown = new ShownPredictions();
  let sorted = $state(0);
  const listing = $derived([origin, sorted]);

  $effect.pre(() => {
    void origin;
    untrack(shown.forget);
  });

  const confirm = () =>
    label(
      predicted,
      predicted.map((row) => shown.classOf(row)!),
    );

  function sort(by: (row: number) => number) {
    selection.rows = rows.toSorted((a, b) => by(a) - by(b));
    shown.forget();
    sorted++;
  }

  const drop = (row: number) => (selection.rows = rows.filter((other) => other !== row));

  useShortcuts("Selected samples", [
    { keys: ["L"], label: "Label them", run: () => document.getElementById(id)?.click() },
    { keys: ["J"], label: "Set them aside as junk", run: () => rows.length && setAside(rows) },
    {
      keys: ["Delete"],
      label: "Remove their labels",
      run: () => shots.length && label(shots, null),
    },
    { keys: ["Escape"], label: "Select nothing", run: selection.clear },
  ]);
</script>

{#snippet tools()}
  {#if rows.length}
    <span
      class="truncate grow muted small"
      data-tip="{plural(rows.length, 'sample')} {origin?.label}"
    >
      {origin?.label}
    </span>
    <UpdateCards {shown} {rows} />
    <Button
      icon={Check}
      small
      disabled={!predicted.length}
      tip="Make each unlabelled one a shot of the class that its card shows"
      onclick={confirm}
    >
      Confirm all
    </Button>
    <ClassMenu {id} small label="Label all…" onpick={(name) => label(rows, name)} />
    <Menu icon={Ellipsis} small tip="More for the selection">
      <MenuItem onclick={() => sort((row) => confidence[row])}>List the least sure first</MenuItem>
      <MenuItem onclick={() => sort((row) => classes[row])}>List by class</MenuItem>
      <MenuItem disabled={!shots.length} onclick={() => label(shots, null)}>
        Remove {plural(shots.length, "shot")}
      </MenuItem>
      <MenuItem onclick={() => setAside(rows)}>Set aside {count(rows.length)} as junk</MenuItem>
      {#if junk.length}
        <MenuItem onclick={() => setAside(junk, false)}>
          Return {count(junk.length)} from junk
        </MenuItem>
      {/if}
    </Menu>
    <Button icon={X} small tip="Select nothing" onclick={selection.clear} />
  {/if}
{/snippet}

{@render header(tools)}
{#if rows.length}
  <SampleGrid {rows} {listing} strip={!tall}>
    {#snippet card(sample)}
      <StripCard
        sample={shown.keep(sample)}
        {lens}
        dismiss={{ tip: "Leave it out of the selection", onclick: () => drop(sample.row) }}
      />
    {/snippet}
  </SampleGrid>
{:else if origin}
  <EmptyState title="No samples {origin.label}">Try a wider lasso, search or filter.</EmptyState>
{:else}
  <EmptyState title="Nothing is selected">
    Click a point, hold Shift and drag round a region, or click a bar in the Learners view.
  </EmptyState>
{/if}

<!-- @component Search and filter. What passes is selected, and the rest fades from the map. -->
<script lang="ts">
  import ListFilter from "@lucide/svelte/icons/list-filter";
  import Sparkles from "@lucide/svelte/icons/sparkles";
  import { untrack } from "svelte";
  import { api, RAW } from "../api/client";
  import { project, whenRenumbered } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { moveRows } from "../state/rows";
  import { selection } from "../state/selection.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import { toasts } from "../state/toasts.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import Menu from "../ui/Menu.svelte";
  import { filter, FOUND } from "./filter.svelte";
  import FilterForm from "./FilterForm.svelte";
  import type { Lens } from "./lens.svelte";

  let { lens }: { lens: Lens } = $props();

  const id = $props.id();
  const { has_words, has_texts } = $derived(project.overview);
  const placeholder = $derived(
    filter.byMeaning ? "Describe what to find" : `Search ids${has_texts ? " and texts" : ""}`,
  );
  let input: HTMLInputElement;

  $effect.pre(() => {
    const present = filter.classes.flatMap((name) => project.presentName(name) ?? []);
    if (present.join("\n") !== filter.classes.join("\n")) filter.classes = present;
  });

  const found = query(() => filter.request && api.POST("/api/find", { ...filter.request, ...RAW }));
  /** The request that was last answered, and what passed it. */
  let last = { request: filter.request, rows: undefined as number[] | undefined };

  whenRenumbered((move) => {
    last.rows &&= moveRows(last.rows, move);
    lens.admitted = last.rows && maskOf(last.rows);
  });

  function maskOf(rows: number[]) {
    const mask = new Uint8Array(project.overview.encoded);
    for (const row of rows) mask[row] = 1;
    return mask;
  }

  function show(rows: number[] | undefined) {
    const [before, admitted] = [lens.admitted, rows && maskOf(rows)];
    const owned = selection.origin?.key === FOUND;
    if (!rows) {
      if (owned) selection.clear();
    } else if (last.request !== filter.request) {
      const label = filter.request?.params.query.words ? "that best fit the words" : "found";
      selection.set(rows, { label: project.waiting ? `${label} so far` : label, key: FOUND });
    } else if (owned) {
      // The filter is run again after an edit, which keeps the order and what was left out by hand.
      const stayed = selection.rows.filter((row) => admitted![row]);
      selection.rows = [...stayed, ...rows.filter((row) => before && !before[row])];
    }
    lens.admitted = admitted;
    last = { request: filter.request, rows };
  }

  $effect(() => {
    const { current, error, loading } = found;
    // A search that fails has found nothing, whatever the one before it did.
    const rows = error ? [] : current && [...new Int32Array(current)];
    untrack(() => {
      if (!filter.request || (rows && !loading)) show(filter.request && rows);
    });
  });

  $effect(() => {
    const text = found.error;
    if (!text) return;
    void untrack(() => filter.dropLostColumns()).then((dropped) => {
      if (!dropped) toasts.show({ text, error: true });
    });
  });

  useShortcuts("Finding samples", [
    { keys: ["/"], label: "Search", run: () => input.select() },
    { keys: ["F"], label: "Filter", run: () => document.getElementById(id)!.click() },
  ]);
</script>

<input bind:this={input} bind:value={filter.text} type="search" aria-label="Search" {placeholder} />
{#if has_words}
  <Button
    icon={Sparkles}
    aria-label="Search by meaning"
    tip="Search by meaning: describe what the samples show or say"
    pressed={filter.byMeaning}
    onclick={() => ((filter.byMeaning = !filter.byMeaning), input.focus())}
  />
{/if}
<Menu
  {id}
  icon={ListFilter}
  kind={filter.size ? "primary" : "quiet"}
  label="Filter{filter.size ? ` (${filter.size})` : ''}"
  placement="bottom"
>
  <FilterForm />
</Menu>
<span class="row grow">
  {#if found.loading}
    <Busy />
    {#if filter.request?.params.query.words && !found.current}
      <span class="truncate small muted">Loading the model</span>
    {/if}
  {/if}
</span>

<style>
  input {
    flex: 8 1 100px;
    width: 100px;
    max-width: 300px;
  }
</style>

<!-- @component A screenful of one class's predictions, to confirm together. -->
<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import { untrack } from "svelte";
  import { SvelteSet } from "svelte/reactivity";
  import { label } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import ClassMenu from "../ui/ClassMenu.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count } from "../ui/format";
  import SampleCard from "../ui/SampleCard.svelte";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import Segmented from "../ui/Segmented.svelte";

  let { name, onturn }: { name: string; onturn: (by: number) => void } = $props();

  const ORDERS = [
    { value: -1, label: "Surest first", tip: "Quick to confirm" },
    { value: 1, label: "Least sure first", tip: "Teach the model more" },
  ];
  const cell = $derived(
    project.overview.has_images ? { width: 120, content: 112 } : { width: 220, content: 60 },
  );
  let area: HTMLElement;
  let order = $state(-1);
  let width = $state(0);
  let height = $state(0);
  let saving = $state(false);
  let turn = $state(0);
  const passed = new SvelteSet<number>();
  const unticked = new SvelteSet<number>();

  // A page holds only what fits on screen, so that nothing unseen is confirmed.
  const columns = $derived(Math.max(1, Math.floor((width - 18) / (cell.width + 6))));
  const size = $derived(columns * Math.max(1, Math.floor((height - 10) / (cell.content + 42))));

  // It is dealt again only when the user moves on, not when predictions shift beneath it.
  const dealt = $derived.by(() => {
    void [name, order, turn];
    return untrack(() => {
      const { classes, confidence, flags } = project.predictions;
      const number = project.classNumber(name);
      const rows = [...classes.keys()].filter(
        (row) => classes[row] === number && !flags[row] && !passed.has(row),
      );
      return rows.sort((a, b) => order * (confidence[a] - confidence[b]));
    });
  });
  const rows = $derived(dealt.slice(0, size).filter((row) => !project.predictions.flags[row]));
  const ticked = $derived(rows.filter((row) => !unticked.has(row)));

  $effect(() => {
    if (project.overview.redo) untrack(() => turn++);
  });

  function moveOn(from = rows) {
    for (const row of from) if (!project.predictions.flags[row]) passed.add(row);
    turn++;
  }

  async function confirm(as = name) {
    // A second Enter can come before the next page's cards have.
    const drawn = ticked.every((row) => area.querySelector(`[data-row="${row}"]`));
    if (saving || !ticked.length || !drawn) return;
    const page = rows;
    saving = true;
    if ((await label(ticked, as)) && as === name) moveOn(page);
    saving = false;
  }

  function toggleAll() {
    const all = ticked.length === rows.length;
    for (const row of rows) unticked[all ? "add" : "delete"](row);
  }

  function walk(key: string) {
    const cards = [...area.querySelectorAll<HTMLElement>("[role=checkbox]")];
    const at = cards.indexOf(document.activeElement as HTMLElement);
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key]!;
    cards[at < 0 ? 0 : at + by]?.focus();
  }

  function confirmOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    void confirm();
  }

  useShortcuts("Confirming many", [
    { keys: ["Enter"], label: "Confirm the ticked samples", run: () => confirm() },
    {
      keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
      label: "Move among them",
      run: walk,
    },
    { keys: [" "], label: "Tick or untick" },
    { keys: ["A"], label: "Tick all, or none", run: toggleAll },
    { keys: ["S"], label: "Pass over this page", run: () => moveOn() },
    {
      keys: ["P", "N"],
      label: "Previous or next class",
      run: (key) => onturn(key === "N" ? 1 : -1),
    },
  ]);
</script>

<div class="toolbar">
  <span class="row grow">
    <strong class="row"><ClassChip {name} /></strong>
    <span class="muted truncate">Untick what does not belong.</span>
  </span>
  <Segmented label="Order" options={ORDERS} bind:value={order} />
</div>
<div
  bind:this={area}
  class="page grow"
  role="presentation"
  style:--card-width="{cell.width}px"
  style:--content-height="{cell.content}px"
  bind:clientWidth={width}
  bind:clientHeight={height}
  onkeydown={confirmOnEnter}
>
  {#if rows.length}
    <SampleGrid {rows}>
      {#snippet card(sample)}
        <SampleCard
          {sample}
          checked={!unticked.has(sample.row)}
          onclick={() => unticked.delete(sample.row) || unticked.add(sample.row)}
        />
      {/snippet}
    </SampleGrid>
  {:else}
    <EmptyState icon={CircleCheck} title="Nothing more to confirm here">
      {dealt.length > size
        ? "Go on to the next page."
        : "No other unlabelled sample is predicted to be of this class."}
      {#snippet actions()}<Button shortcut="N" onclick={() => onturn(1)}>
          Next class
        </Button>{/snippet}
    </EmptyState>
  {/if}
</div>
<div class="toolbar foot">
  <Button shortcut="A" onclick={toggleAll}>
    {ticked.length === rows.length ? "Untick all" : "Tick all"}
  </Button>
  <span class="muted grow truncate">
    {count(Math.max(0, dealt.length - size))} more after this page
  </span>
  <Button shortcut="S" onclick={() => moveOn()}>Next page</Button>
  <ClassMenu
    label="Label as…"
    tip="Give the ticked samples another class"
    disabled={!ticked.length}
    onpick={confirm}
  />
  <Button
    kind="primary"
    shortcut="Enter"
    disabled={!ticked.length || saving}
    onclick={() => confirm()}
  >
    Confirm {count(ticked.length)}
  </Button>
</div>

<style>
  .page {
    display: flex;
    flex-direction: column;
  }
  .foot {
    border-top: 1px solid var(--border);
    border-bottom: 0;
  }
</style>

<!-- @component A screenful of one class's predictions, to confirm together. -->
<script lang="ts" module>
  import type { Order } from "./review.svelte";

  let order = $state<Order>("surest");
</script>

<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import Maximize from "@lucide/svelte/icons/maximize-2";
  import { undo } from "../state/edits";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import ClassMenu from "../ui/ClassMenu.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import SampleCard from "../ui/SampleCard.svelte";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import Segmented from "../ui/Segmented.svelte";
  import { Review } from "./review.svelte";

  let { name, onturn }: { name: string; onturn: (by: number) => void } = $props();

  const ORDERS = [
    { value: "surest", label: "Surest first", tip: "Quick to confirm" },
    { value: "least sure", label: "Least sure first", tip: "Teach the model more" },
  ] as const;
  const LINE = 17;

  /** A card is large enough for nine texts in ten, up to a long paragraph. */
  const cell = $derived.by(() => {
    const { has_images, text_length } = project.overview;
    if (has_images) return { width: 120, content: 112, lines: undefined };
    const [width, letters] = text_length > 170 ? [440, 62] : [220, 28];
    const lines = Math.min(12, Math.max(3, Math.ceil(text_length / letters)));
    return { width, content: lines * LINE + 9, lines };
  });
  let area: HTMLElement;
  let width = $state(0);
  let height = $state(0);

  // A page holds only what fits on screen, so that nothing unseen is confirmed.
  const columns = $derived(Math.max(1, Math.floor((width - 18) / (cell.width + 6))));
  const review = new Review({
    get name() {
      return name;
    },
    get size() {
      return columns * Math.max(1, Math.floor((height - 10) / (cell.content + 42)));
    },
    get order() {
      return order;
    },
  });
  const { rows, ticked, passed, ahead } = $derived(review);

  function confirm(as?: string) {
    // A second Enter can come before the next page's cards have.
    if (ticked.every((row) => area.querySelector(`[data-row="${row}"]`))) return review.confirm(as);
  }

  const cards = () => [...area.querySelectorAll<HTMLElement>("[role=checkbox]")];
  const focused = () => cards().indexOf(document.activeElement as HTMLElement);

  function walk(key: string) {
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key]!;
    cards()[focused() < 0 ? 0 : focused() + by]?.focus();
  }

  function confirmOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || focused() < 0) return;
    event.preventDefault();
    if (!event.repeat) void confirm();
  }

  useShortcuts("Confirming many", [
    { keys: ["Enter"], label: "Confirm the ticked samples", run: () => confirm() },
    {
      keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
      label: "Move among them",
      held: true,
      run: walk,
    },
    { keys: [" "], label: "Tick or untick" },
    { keys: ["W"], label: "Open it whole", run: () => (navigation.sample = rows[focused()]) },
    { keys: ["A"], label: "Tick all, or none", run: review.toggleAll },
    { keys: ["S"], label: "Pass over this page", run: review.next },
    { keys: ["B"], label: "Back to what was passed over", run: review.back },
    { keys: ["U", "Backspace"], label: "Undo", run: undo },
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
          lines={cell.lines}
          checked={!review.unticked.has(sample.row)}
          onclick={() => review.toggle(sample.row)}
        >
          <span class="open">
            <Button
              icon={Maximize}
              small
              tabindex={-1}
              tip="Open it whole (W)"
              onclick={() => (navigation.sample = sample.row)}
            />
          </span>
        </SampleCard>
      {/snippet}
    </SampleGrid>
  {:else if ahead.length}
    <EmptyState title="This page is done">
      {#snippet actions()}<Button onclick={review.next}>Go on</Button>{/snippet}
    </EmptyState>
  {:else}
    <EmptyState
      icon={CircleCheck}
      title={passed.length ? "That was the last page" : "Nothing to confirm here"}
    >
      {passed.length
        ? `You passed over ${plural(passed.length, "sample")} on the way.`
        : "No unlabelled sample is predicted to be of this class."}
      {#snippet actions()}
        {#if passed.length}<Button onclick={review.restart}>Start again</Button>{/if}
        <Button shortcut="N" onclick={() => onturn(1)}>Next class</Button>
      {/snippet}
    </EmptyState>
  {/if}
</div>
<div class="toolbar foot">
  <Button shortcut="A" disabled={!rows.length} onclick={review.toggleAll}>
    {ticked.length === rows.length ? "Untick all" : "Tick all"}
  </Button>
  <span class="muted grow truncate">
    {count(ahead.length)} more after this page{passed.length
      ? `, ${count(passed.length)} passed over`
      : ""}
  </span>
  <Button shortcut="B" disabled={!passed.length} onclick={review.back}>Back</Button>
  <Button shortcut="S" disabled={!rows.length && !ahead.length} onclick={review.next}>
    Next page
  </Button>
  <ClassMenu
    label="Label as…"
    tip="Give the ticked samples another class"
    disabled={!ticked.length}
    onpick={confirm}
  />
  <Button
    kind="primary"
    shortcut="Enter"
    disabled={!ticked.length || review.saving}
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
  .page :global(.card) {
    position: relative;
  }
  .page :global(.chip) {
    margin-right: 18px;
  }
  .open {
    position: absolute;
    right: 0;
    bottom: -2px;
  }
  .foot {
    border-top: 1px solid var(--border);
    border-bottom: 0;
  }
</style>

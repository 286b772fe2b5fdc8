<!-- @component A screenful of one class's predictions, to confirm together. -->
<script lang="ts" module>
  import type { Order } from "./review.svelte";

  let order = $state<Order>("surest");
</script>

<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import { Hold } from "../colleagues/handOuts.svelte";
  import { undo } from "../state/edits";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import ClassMenu from "../ui/ClassMenu.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import Segmented from "../ui/Segmented.svelte";
  import { Review } from "./review.svelte";
  import Screenful from "./Screenful.svelte";

  let { name, onturn }: { name: string; onturn: (by: number) => void } = $props();

  const ORDERS = [
    { value: "surest", label: "Surest first", tip: "Quick to confirm" },
    { value: "least sure", label: "Least sure first", tip: "Teach the model more" },
  ] as const;
  let screenful: Screenful;
  let size = $state(1);

  const hold: Hold = new Hold(() => review.rows);
  const review = new Review({
    get name() {
      return name;
    },
    get size() {
      return size;
    },
    get order() {
      return order;
    },
    get taken() {
      return hold.taken;
    },
  });
  const { rows, ticked, passed, ahead } = $derived(review);

  function confirm(as?: string) {
    if (screenful.shows(ticked)) return review.confirm(as);
  }

  useShortcuts("Confirming many", [
    { keys: ["A"], label: "Tick all, or none", run: review.toggleAll },
    { keys: ["S"], label: "Pass over this page", run: review.next },
    { keys: ["B"], label: "Back to what was passed over", run: review.back },
    { keys: ["U", "Backspace"], label: "Undo", run: undo },
  ]);
</script>

<div class="toolbar">
  <span class="row grow">
    <strong class="row"><ClassChip {name} /></strong>
    <span class="muted truncate">Untick what does not belong.</span>
  </span>
  <Segmented label="Order" options={ORDERS} bind:value={order} />
</div>
<Screenful
  bind:this={screenful}
  bind:size
  {rows}
  {ticked}
  ontoggle={(row) => review.toggle(row)}
  onconfirm={confirm}
>
  {#if ahead.length}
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
</Screenful>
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
  .foot {
    border-top: 1px solid var(--border);
    border-bottom: 0;
  }
</style>

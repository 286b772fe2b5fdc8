<!-- @component Cards to tick. It holds only what fits on screen, so nothing unseen is confirmed. -->
<script lang="ts">
  import Maximize from "@lucide/svelte/icons/maximize-2";
  import type { Snippet } from "svelte";
  import type { Sample } from "../api/schema";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Button from "../ui/Button.svelte";
  import SampleCard from "../ui/SampleCard.svelte";
  import SampleGrid from "../ui/SampleGrid.svelte";

  interface Props {
    rows: number[];
    ticked: number[];
    ontoggle: (row: number) => unknown;
    onconfirm: () => unknown;
    /** How many cards fit. It is 0 until that is known. */
    size: number;
    /** Larger images, and so fewer. */
    roomy?: boolean;
    /** Replaces each card's prediction. */
    caption?: Snippet<[Sample]>;
    /** Shown while there are no rows. */
    children: Snippet;
  }
  let { rows, ticked, ontoggle, onconfirm, size = $bindable(), ...rest }: Props = $props();

  const LINE = 17;

  /** A card is large enough for nine texts in ten, up to a long paragraph. */
  const cell = $derived.by(() => {
    const { has_images, text_length } = project.overview;
    const side = rest.roomy ? 176 : 120;
    if (has_images) return { width: side, content: side - (rest.roomy ? 56 : 8), lines: undefined };
    const [width, letters] = text_length > 170 || rest.roomy ? [440, 62] : [220, 28];
    const lines = Math.min(12, Math.max(3, Math.ceil(text_length / letters)));
    return { width, content: lines * LINE + 9, lines };
  });
  let area: HTMLElement;
  let width = $state(0);
  let height = $state(0);

  const columns = $derived(Math.max(1, Math.floor((width - 18) / (cell.width + 6))));
  $effect.pre(() => {
    size = width && columns * Math.max(1, Math.floor((height - 10) / (cell.content + 42)));
  });

  /** Whether their cards are drawn. A second Enter can come before the next page's are. */
  export const shows = (some: number[]) =>
    some.every((row) => area.querySelector(`[data-row="${row}"]`));

  const cards = () => [...area.querySelectorAll<HTMLElement>("[role=checkbox]")];
  const place = () => cards().indexOf(document.activeElement as HTMLElement);
  export const focused = (): number | undefined => rows[place()];

  function walk(key: string) {
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key]!;
    cards()[place() < 0 ? 0 : place() + by]?.focus();
  }

  function confirmOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || place() < 0) return;
    event.preventDefault();
    if (!event.repeat) onconfirm();
  }

  useShortcuts("Confirming many", [
    { keys: ["Enter"], label: "Confirm the screenful", run: () => onconfirm() },
    {
      keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"],
      label: "Move among them",
      held: true,
      run: walk,
    },
    { keys: [" "], label: "Tick or untick" },
    { keys: ["W"], label: "Open it whole", run: () => (navigation.sample = focused()) },
  ]);
</script>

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
        {#snippet own()}{@render rest.caption?.(sample)}{/snippet}
        <SampleCard
          {sample}
          lines={cell.lines}
          checked={ticked.includes(sample.row)}
          caption={rest.caption && own}
          onclick={() => ontoggle(sample.row)}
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
  {:else}
    {@render rest.children()}
  {/if}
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
</style>

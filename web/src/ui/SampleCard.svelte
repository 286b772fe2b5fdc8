<!-- @component A sample with its class. A click opens it full size, unless `onclick` is given. -->
<script lang="ts">
  import Star from "@lucide/svelte/icons/star";
  import type { Snippet } from "svelte";
  import type { Sample } from "../api/schema";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import ClassChip from "./ClassChip.svelte";
  import Distribution from "./Distribution.svelte";
  import { percent } from "./format";
  import { labelOf } from "./labelSets";
  import SampleContent from "./SampleContent.svelte";

  interface Props {
    sample: Sample;
    onclick?: (event: MouseEvent) => unknown;
    /** Set where a click ticks and unticks the card. */
    checked?: boolean;
    /** How many lines of a text to show. */
    lines?: number;
    /** Replaces the distribution and the class. */
    caption?: Snippet;
    /** Controls or notes at the foot. */
    children?: Snippet;
  }
  let { sample, onclick, checked, lines, caption, children }: Props = $props();

  const best = $derived(sample.likeliest.at(0));
  const { multilabel } = $derived(project.overview);
</script>

<div class={["card", { checked, unchecked: checked === false }]} data-row={sample.row}>
  <button
    type="button"
    class="content"
    role={checked === undefined ? undefined : "checkbox"}
    aria-checked={checked}
    onclick={onclick ?? (() => (navigation.sample = sample.row))}
  >
    <SampleContent {sample} {lines} />
    {#if checked !== undefined}<span class="tick" aria-hidden="true">
        {checked ? "✓" : ""}
      </span>{/if}
  </button>
  <div class="foot small">
    {#if caption}
      {@render caption()}
    {:else}
      <div class="odds row">
        <div class="grow"><Distribution votes={sample.junk ? [] : sample.likeliest} /></div>
        {#if sample.label !== null}
          <span
            class="row"
            role="img"
            aria-label="Shot"
            data-tip="A shot: a person gave this label"
          >
            <Star size={11} fill="currentColor" aria-hidden="true" />
          </span>
        {:else if best && !sample.junk && project.discerning && !multilabel}
          <span class="number muted" data-tip="How likely the model finds this class">
            {percent(best.probability)}
          </span>
        {/if}
      </div>
      {#if multilabel && !sample.junk && (best || sample.label)}
        <ClassChip name={labelOf(sample.predicted)} brief />
      {:else if best && !sample.junk}
        <ClassChip name={best.label} brief />
      {:else}
        <span class="muted">{sample.junk ? "Junk" : "No prediction"}</span>
      {/if}
    {/if}
    {@render children?.()}
  </div>
</div>

<style>
  .card {
    display: flex;
    flex-direction: column;
    min-width: 0;
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--panel);
  }
  .checked {
    border-color: var(--text);
  }
  .unchecked .content > :global(:first-child) {
    opacity: 0.65;
  }
  .content {
    position: relative;
    display: flex;
    flex: none;
    align-items: flex-start;
    height: var(--content-height, 78px);
    overflow: hidden;
    outline-offset: -2px;
    background: var(--sunken);
  }
  .content:has(.tick) :global(.excerpt) {
    margin-right: 24px;
  }
  .content:focus-visible::after {
    position: absolute;
    inset: 0;
    border: 3px solid var(--focus);
    content: "";
  }
  .tick {
    position: absolute;
    top: 4px;
    right: 4px;
    width: 17px;
    height: 17px;
    border: 1px solid var(--muted);
    border-radius: 4px;
    background: var(--panel);
    font-size: var(--small);
    line-height: 15px;
    text-align: center;
  }
  .checked .tick {
    border-color: var(--panel);
    background: var(--text);
    color: var(--panel);
  }
  .foot {
    display: flex;
    flex-direction: column;
    gap: 3px;
    padding: 5px 6px 4px;
  }
  .foot:not(:has(*)) {
    display: none;
  }
  .odds {
    height: 8px;
    margin-bottom: -2px;
    gap: 4px;
  }
</style>

<!-- @component A sample's image, else its text, else its id. It fills its parent. -->
<script lang="ts">
  import { imageUrl, LARGE_IMAGE } from "../api/client";
  import type { Sample } from "../api/schema";
  import { project } from "../state/project.svelte";

  interface Props {
    sample: Pick<Sample, "row" | "id" | "text">;
    /** Whole, and as large as there is room for. */
    large?: boolean;
    /** How many lines of a text to show, unless it is large. */
    lines?: number;
  }
  let { sample, large, lines = 3 }: Props = $props();

  const LONG_TEXT = 400;
  const WIDEST_LINE = 150;
  const text = $derived(sample.text ?? `Sample ${sample.id}`);
</script>

{#if project.overview.has_images}
  {#key sample.id}
    <img
      src={imageUrl(sample.row, large ? LARGE_IMAGE : undefined)}
      alt="Sample {sample.id}"
      draggable="false"
    />
  {/key}
{:else if large}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
  <div class={["whole scroll", { long: text.length > LONG_TEXT }]} tabindex="0"><p>{text}</p></div>
{:else}
  <span class="excerpt" style:-webkit-line-clamp={lines}>{text.slice(0, lines * WIDEST_LINE)}</span>
{/if}

<style>
  img,
  .whole {
    display: block;
    width: 100%;
    height: 100%;
    object-fit: contain;
  }
  .whole {
    display: flex;
    padding: 24px;
    font-size: var(--title);
  }
  .long {
    font-size: var(--large);
  }
  p {
    max-width: 44em;
    margin: auto;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
  .excerpt {
    display: -webkit-box;
    margin: 4px 7px;
    overflow: hidden;
    overflow-wrap: anywhere;
    line-height: 1.3;
    -webkit-box-orient: vertical;
  }
</style>

<!-- @component The sample under the pointer. -->
<script lang="ts">
  import { project } from "../../state/project.svelte";
  import { querySamples } from "../../state/query.svelte";
  import { floatBeside } from "../../ui/anchor";
  import SampleCard from "../../ui/SampleCard.svelte";

  let { row, beside }: { row: number; beside: Element } = $props();

  const samples = querySamples(() => [row]);
  const sample = $derived(samples.current?.find((sample) => sample.row === row));
  const images = $derived(project.overview.has_images);
</script>

{#if sample}
  <div
    class="floating"
    role="tooltip"
    popover="manual"
    style:width="{images ? 150 : 260}px"
    style:--content-height={images ? "132px" : "auto"}
    {@attach floatBeside(beside, "right-start")}
  >
    <SampleCard {sample} lines={12}>
      <span class="truncate muted">Sample {sample.id}</span>
    </SampleCard>
  </div>
{/if}

<style>
  div {
    padding: 0;
    border: 0;
    pointer-events: none;
  }
</style>

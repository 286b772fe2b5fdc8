<!-- @component One mispredicted shot, beside the account of its error. -->
<script lang="ts">
  import type { WrongShot } from "../api/schema";
  import { project } from "../state/project.svelte";
  import { querySamples } from "../state/query.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import SampleContent from "../ui/SampleContent.svelte";
  import Account from "./Account.svelte";

  let { shot, onclose }: { shot: WrongShot; onclose: () => void } = $props();

  const { spoken } = project;
  const { row, label, predicted } = $derived(shot);
  const samples = querySamples(() => [row]);
</script>

<Dialog title="Why {spoken(label)} was taken for {spoken(predicted)}" width={900} {onclose}>
  <div class="columns">
    {#if project.overview.has_images || project.overview.has_texts}
      <div class="sample">
        {#if samples.current}<SampleContent sample={samples.current[0]} large />{/if}
      </div>
    {/if}
    <div class="stack grow">
      <Account {row} label={predicted} against={label} />
      <p class="small muted truncate">
        Sample {shot.id}, scored by a model that was trained without it.
      </p>
    </div>
  </div>
</Dialog>

<style>
  .columns {
    display: flex;
    align-items: flex-start;
    gap: 16px;
  }
  .sample {
    flex: none;
    width: 220px;
    height: 220px;
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--sunken);
  }
</style>

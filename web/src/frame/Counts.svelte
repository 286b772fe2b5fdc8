<!-- @component The project in a few figures, and what was inferred in reading its source. -->
<script lang="ts">
  import Info from "@lucide/svelte/icons/info";
  import Plus from "@lucide/svelte/icons/plus";
  import { project } from "../state/project.svelte";
  import Button from "../ui/Button.svelte";
  import { count, decimal, percent, plural } from "../ui/format";
  import Menu from "../ui/Menu.svelte";
  import AddSamplesDialog from "./AddSamplesDialog.svelte";

  const LISTED = 200;
  const { samples, shots, junk, classes, accuracy, mean_confidence, skipped, notes, source } =
    $derived(project.whole);
  let adding = $state(false);
</script>

<ul class="muted number" aria-label="Counts">
  <li data-tip="Everything in the source{junk ? `, with ${count(junk)} set aside as junk` : ''}">
    {plural(samples, "sample")}
  </li>
  <li data-tip="The categories that samples are sorted into">{plural(classes.length, "class")}</li>
  <li data-tip="Samples with a label from a person. The model learns from these.">
    {plural(shots, "shot")}
  </li>
  {#if accuracy !== null && project.whole.multilabel}
    <li
      class={{ outdated: project.lagging }}
      data-tip="Precision and recall in one figure, over all classes, against the ground truth. The model never sees that truth."
    >
      {percent(accuracy, 1)} micro-F1
    </li>
  {:else if accuracy !== null}
    <li
      class={{ outdated: project.lagging }}
      data-tip="The share of unlabelled samples whose prediction matches the ground truth. The model never sees that truth."
    >
      {percent(accuracy, 1)} right
    </li>
  {:else if mean_confidence !== null && project.discerning && !project.whole.multilabel}
    <li
      class={{ outdated: project.lagging }}
      data-tip="The mean gap between a sample’s two likeliest classes, from 0 to 1. It is not an accuracy: the Trust tab measures that."
    >
      {decimal(mean_confidence)} confidence
    </li>
  {/if}
</ul>
<Menu
  icon={Info}
  kind="quiet"
  tip="About the source"
  label={skipped.length ? `${count(skipped.length)} skipped` : undefined}
>
  <div class="about stack">
    <p><strong>Source</strong><br />{source}</p>
    {#each notes as note (note)}<p class="muted">{note}</p>{/each}
    {#if skipped.length}
      <strong>Skipped</strong>
      {#each skipped.slice(0, LISTED) as { id, reason }, i (i)}
        <p>{id} <span class="muted">{reason}</span></p>
      {/each}
      {#if skipped.length > LISTED}<p><code>anyshot info --json</code> lists them all.</p>{/if}
    {/if}
  </div>
</Menu>
<Button icon={Plus} tip="Add samples" onclick={() => (adding = true)} />
{#if adding}<AddSamplesDialog onclose={() => (adding = false)} />{/if}

<style>
  /* A figure with no room wraps out of sight, rather than being cut. */
  ul {
    display: flex;
    flex-wrap: wrap;
    justify-content: flex-end;
    gap: 0 14px;
    height: 20px;
    overflow: hidden;
    line-height: 20px;
  }
  .outdated {
    font-style: italic;
  }
  .about {
    max-width: 440px;
    padding: 8px;
    overflow-wrap: anywhere;
  }
</style>

<!-- @component Panel D: a bar by the class wrongly predicted and, once pinned, its samples. -->
<script lang="ts">
  import Pin from "@lucide/svelte/icons/pin";
  import { api } from "../api/client";
  import type { Sample, WrongShot } from "../api/schema";
  import { project, whenRenumbered } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { moveSamples } from "../state/rows";
  import Button from "../ui/Button.svelte";
  import { count, listed, plural } from "../ui/format";
  import Meter from "../ui/Meter.svelte";
  import SampleCard from "../ui/SampleCard.svelte";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import AccountDialog from "./AccountDialog.svelte";
  import { choices } from "./choices.svelte";
  import { sideColour } from "./colours";
  import { getSheet } from "./sheet.svelte";
  import { figure } from "./words";

  const MOST_SAMPLES = 240;
  const MOST_CLASSES = 50;
  const sheet = getSheet();

  /** An edit may have removed the attribute or the class that a bar was of. */
  const bar = $derived(
    [choices.pinned, choices.hovered].find(
      (bar) => bar?.attributes.every(sheet.has) && (bar.classes ?? []).every(sheet.isSeen),
    ),
  );
  const pinned = $derived(bar !== undefined && bar === choices.pinned);
  const classes = $derived(bar?.classes ?? sheet.brushed);
  let predicted = $derived<string | undefined>((void bar, undefined));
  let explained = $state.raw<WrongShot>();

  const breakdown = query(
    () => {
      if (!bar) return;
      const samples = pinned ? MOST_SAMPLES : 0;
      const body = { attributes: bar.attributes, classes, over: bar.over, predicted, samples };
      return api.POST("/api/attributes/breakdown", { body });
    },
    { renumber: (answer, move) => ({ ...answer, samples: moveSamples(answer.samples, move) }) },
  );
  whenRenumbered((move) => (explained = explained && moveSamples([explained], move)[0]));
  const wrong = $derived(breakdown.current?.predicted ?? []);
  const shots = $derived(new Map(breakdown.current?.samples.map((shot) => [shot.row, shot])));
  const bare = $derived(!project.overview.has_images && !project.overview.has_texts);
</script>

{#snippet card(sample: Sample)}
  {const shot = $derived(shots.get(sample.row))}
  <SampleCard {sample} onclick={() => (explained = shot)}>
    {#snippet caption()}
      {#if shot}
        <span class="truncate">{project.spoken(shot.label)}</span>
        <span class="truncate muted">→ {project.spoken(shot.predicted)}</span>
      {/if}
    {/snippet}
  </SampleCard>
{/snippet}

<section class="panel grow" aria-label="Breakdown">
  <div class="toolbar">
    <h2 class="grow">Mistaken for what?</h2>
    <Button
      icon={Pin}
      small
      kind="quiet"
      tip="Keep this bar here, and show its samples"
      pressed={pinned}
      disabled={!bar}
      onclick={() => choices.pin(bar!)}
    >
      {pinned ? "Pinned" : "Pin"}
    </Button>
  </div>
  {#if bar}
    <p>
      Seeing too {bar.over ? "much" : "little"} <strong>{bar.title}</strong> in
      {classes.length ? listed(classes.map(project.spoken)) : "the seen classes"}
      {wrong.length || breakdown.loading ? "led the model to say:" : "led to no error."}
    </p>
    {#if wrong.length}
      <div class="line small muted">
        <span>Wrong class</span><span>Blame</span><span class="number">Shots</span>
      </div>
    {/if}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
    <ul class={["scroll", { pinned }]} tabindex={pinned ? undefined : 0} aria-label="Wrong classes">
      {#each wrong.slice(0, MOST_CLASSES) as { name, score, samples } (name)}
        <li data-tip="{plural(samples, 'shot')}, making up {figure(score)} of the bar">
          <button
            class="line"
            disabled={!pinned}
            aria-pressed={predicted === name}
            onclick={() => (predicted = predicted === name ? undefined : name)}
          >
            <span class="truncate">{project.spoken(name)}</span>
            <Meter value={score / wrong[0].score} colour={sideColour(bar.over)} />
            <span class="small muted number">{count(samples)}</span>
          </button>
        </li>
      {/each}
    </ul>
    {#if pinned && shots.size}
      <div class={["samples", { bare, texts: project.overview.has_texts }]}>
        <SampleGrid rows={[...shots.keys()]} {card} />
      </div>
    {/if}
  {/if}
  {#if !pinned}
    <p class="hint small muted">Point at any bar; click it to see its samples.</p>
  {/if}
</section>
{#if explained}<AccountDialog shot={explained} onclose={() => (explained = undefined)} />{/if}

<style>
  p {
    flex: none;
    padding: 8px 12px 4px;
    overflow-wrap: anywhere;
  }
  .hint {
    margin-top: auto;
    padding: 6px 12px;
    border-top: 1px solid var(--border);
  }
  ul.pinned {
    flex: 0 0 auto;
    max-height: 22%;
  }
  .line {
    flex: none;
    display: grid;
    grid-template-columns: minmax(0, 5fr) minmax(0, 2fr) 32px;
    align-items: center;
    gap: 8px;
    width: 100%;
    height: 22px;
    padding: 0 12px;
  }
  li button:disabled {
    pointer-events: none;
  }
  li button:hover,
  li button[aria-pressed="true"] {
    background: var(--hover);
  }
  .samples {
    --card-width: 78px;
    --content-height: 64px;
    display: flex;
    flex-direction: column;
    min-height: 0;
    margin-top: 4px;
    border-top: 1px solid var(--border);
  }
  .texts {
    --card-width: 180px;
  }
  .bare {
    --card-width: 110px;
    --content-height: 26px;
  }
</style>

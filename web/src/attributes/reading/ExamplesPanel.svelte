<!-- @component One attribute: its words, its weight, and the samples that show it most and least. -->
<script lang="ts">
  import RefreshCw from "@lucide/svelte/icons/refresh-cw";
  import { untrack } from "svelte";
  import { api } from "../../api/client";
  import type { AttributeExample, AttributeReading, Sample } from "../../api/schema";
  import { editRowless, editRows } from "../../state/edits";
  import { project } from "../../state/project.svelte";
  import { query } from "../../state/query.svelte";
  import { Wishes } from "../../state/wishes.svelte";
  import Busy from "../../ui/Busy.svelte";
  import Button from "../../ui/Button.svelte";
  import EmptyState from "../../ui/EmptyState.svelte";
  import { field } from "../../ui/field.svelte";
  import SampleCard from "../../ui/SampleCard.svelte";
  import SampleGrid from "../../ui/SampleGrid.svelte";
  import Notes from "../Notes.svelte";
  import { getSheet } from "../sheet.svelte";
  import WeightControl from "../WeightControl.svelte";
  import { agreementInWords } from "./reliability";

  let { reading }: { reading: AttributeReading } = $props();

  const SHOWN = 20;
  const sheet = getSheet();
  const { name: attribute, description, wording } = $derived(reading);
  const examples = query(() =>
    api.GET("/api/attributes/examples", { params: { query: { attribute, n: SHOWN } } }),
  );
  const latest = $derived(examples.current);
  const rowsOf = (listed: AttributeExample[] = []) => listed.map((example) => example.row);

  // An answer must not move the cards, or the next click would land on another sample.
  const subject = $derived(latest?.description);
  let shown = $derived((void subject, untrack(() => latest)));
  const order = (each: typeof latest) => `${rowsOf(each?.most)} ${rowsOf(each?.least)}`;

  const wishes = new Wishes<string, boolean | null>(() => examples.revision);
  const saved = $derived(new Map(latest?.answered.map(({ id, answer }) => [id, answer])));
  function answerOf({ id }: Sample) {
    const wished = wishes.get(id);
    return wished === undefined ? saved.get(id) : wished;
  }

  function answer(sample: Sample, pressed: boolean) {
    const asked = { attribute, has: answerOf(sample) === pressed ? null : pressed };
    const saving = editRows([sample.row], (rows) =>
      api.POST("/api/attributes/answer", { body: { ...asked, rows } }),
    );
    void wishes.make(sample.id, asked.has, saving);
  }

  function reword({ value }: HTMLInputElement) {
    const body = { attribute, description: value };
    return editRowless(() => api.POST("/api/attributes/reword", { body }));
  }

  const advice = $derived.by(() => {
    const { takes_answers: auto, reads_words: reads } = sheet.summary;
    if (!auto) return "The paper’s method learns attributes from shots alone, not from words.";
    if (!reads) return "No encoder here reads words, but answers on a few samples teach it.";
    if (!wording) return "Its name is only a code. Describe it, or answer it on a few samples.";
    return "If these are not what you mean, reword it, answer it on a few, or turn it down.";
  });
</script>

{#snippet card(sample: Sample)}
  <SampleCard {sample}>
    {#snippet caption()}
      {#if sheet.summary.takes_answers}
        <div class="answers" role="group" aria-label="Does {sample.id} have it?">
          {#each [true, false] as has (has)}
            <button aria-pressed={answerOf(sample) === has} onclick={() => answer(sample, has)}>
              {has ? "Yes" : "No"}
            </button>
          {/each}
        </div>
      {/if}
    {/snippet}
  </SampleCard>
{/snippet}

{#snippet side(title: string, listed: AttributeExample[])}
  <section aria-label={title}>
    <h3 class="small muted">{title}</h3>
    <SampleGrid rows={rowsOf(listed)} {card} />
  </section>
{/snippet}

<section class="panel" aria-label="Examples">
  <div class="toolbar">
    <div class="weight grow">
      <WeightControl
        row={{ title: attribute, attributes: [attribute], kind: "attribute", under: [], over: [] }}
        tabindex={0}
      />
    </div>
    <Button
      icon={RefreshCw}
      tip="Sort again. Samples keep their places while you answer."
      disabled={order(shown) === order(latest)}
      onclick={() => (shown = latest)}
    >
      Sort again
    </Button>
  </div>
  <div class="words stack">
    <label class="row">
      <span>Look for</span>
      <input
        class="grow"
        maxlength="500"
        placeholder={wording || "What it looks like, in a few words"}
        disabled={!sheet.summary.reads_words}
        {@attach field(() => description, reword)}
      />
    </label>
    <p class="small muted two-lines">{agreementInWords(reading) ?? advice}</p>
  </div>
  <div class={["sides grow", { texts: project.overview.has_texts }]}>
    {#if examples.error}
      <EmptyState title="The samples could not be ranked">{examples.error}</EmptyState>
    {:else if !shown}
      <EmptyState title=""><Busy /></EmptyState>
    {:else if shown.ranked_by === "nothing"}
      {@render side("Some samples, in no order", [...shown.most, ...shown.least])}
    {:else}
      {@render side("Seen most in", shown.most)}
      {@render side("Seen least in", shown.least)}
    {/if}
  </div>
  {#if latest?.answered.length}
    <section class="answered" aria-label="Answered">
      <h3 class="small muted">Answered on {latest.answered.length}</h3>
      <SampleGrid rows={rowsOf(latest.answered)} {card} strip />
    </section>
  {/if}
  <Notes />
</section>

<style>
  .toolbar {
    flex-wrap: nowrap;
    gap: 16px;
  }
  .weight {
    --shown: 1;
    height: var(--control);
  }
  .words {
    flex: none;
    gap: 4px;
    padding: 8px 12px 4px;
  }
  p {
    height: 2lh;
  }
  .sides {
    --card-width: 88px;
    display: flex;
    border-top: 1px solid var(--border);
  }
  .texts {
    --card-width: 196px;
    --content-height: 58px;
  }
  .sides > section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }
  .sides > section + section {
    border-left: 1px solid var(--border);
  }
  h3 {
    padding: 6px 12px 0;
  }
  .answered {
    --content-height: 44px;
    flex: none;
    border-top: 1px solid var(--border);
  }
  .answers {
    display: flex;
    gap: 2px;
    margin: -3px -4px -2px;
  }
  .answers button {
    flex: 1;
    height: 24px;
    border-radius: 4px;
    color: var(--muted);
    text-align: center;
  }
  .answers button:hover {
    background: var(--hover);
  }
  .answers button[aria-pressed="true"] {
    background: var(--text);
    color: var(--panel);
  }
</style>

<!-- @component One class's question for a screenful: ticked is yes, and the rest are no. -->
<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import CircleHelp from "@lucide/svelte/icons/circle-help";
  import { SvelteMap } from "svelte/reactivity";
  import { api, type Answer } from "../api/client";
  import type { Sample } from "../api/schema";
  import { keepAsking } from "../colleagues/handOuts.svelte";
  import { editRows, skip, undo } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { moveSamples } from "../state/rows";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count } from "../ui/format";
  import Screenful from "./Screenful.svelte";

  interface Props {
    name: string;
    /** Fetches the next `n` samples to ask about. */
    request: (n: number) => Answer<Sample[]>;
    /** Which start ticked. */
    likely?: (sample: Sample) => boolean;
    roomy?: boolean;
  }
  let { name, request, likely, roomy }: Props = $props();

  let screenful: Screenful;
  let size = $state(0);
  let saving = $state(false);
  /** By sample id. They outlast their page, so that undo brings it back as it was. */
  const choices = new SvelteMap<string, boolean>();

  // Only this tab's own edits deal a new page: a colleague's must not change what is being read.
  const step = $derived(project.overview.step);
  const questions = query(() => (void step, size > 0 && request(size)), {
    everyRevision: false,
    eager: true,
    lasting: true,
    renumber: moveSamples,
  });
  const samples = $derived(questions.error ? [] : (questions.current ?? []).slice(0, size));
  const rows = $derived(samples.map(({ row }) => row));
  const isTicked = (sample: Sample) => choices.get(sample.id) ?? likely?.(sample) ?? false;
  const ticked = $derived(samples.filter(isTicked).map(({ row }) => row));
  const ready = $derived(rows.length > 0 && !saving && !questions.loading);

  keepAsking(() => !rows.length, questions.refresh);

  function toggle(row: number) {
    const sample = samples[rows.indexOf(row)];
    if (sample) choices.set(sample.id, !isTicked(sample));
  }

  function toggleAll() {
    const all = ticked.length === rows.length;
    for (const { id } of samples) choices.set(id, !all);
  }

  async function confirm() {
    if (!ready || !screenful.shows(rows)) return;
    const asked = { name, answers: samples.map(isTicked) };
    saving = true;
    const done = await editRows(rows, (rows) =>
      api.POST("/api/answers", { body: { rows, ...asked } }),
    );
    if (done?.saved === false) questions.refresh();
    saving = false;
  }

  function skipFocused() {
    const row = screenful.focused();
    if (row !== undefined) void skip([row]);
  }

  useShortcuts("Confirming many", [
    { keys: ["A"], label: "Tick all, or none", run: toggleAll },
    { keys: ["S"], label: "Skip this one, which is neither yes nor no", run: skipFocused },
    { keys: ["U", "Backspace"], label: "Undo", run: undo },
  ]);
</script>

<div class="sheet grow" aria-busy={saving || questions.loading}>
  <Screenful
    bind:this={screenful}
    bind:size
    {rows}
    {ticked}
    {roomy}
    ontoggle={toggle}
    onconfirm={confirm}
  >
    {#snippet caption(sample)}
      <span class="caption row">
        <strong class={{ muted: !ticked.includes(sample.row) }}>
          {ticked.includes(sample.row) ? "Yes" : "No"}
        </strong>
        <span class="muted number truncate grow">{sample.id}</span>
        <Button
          small
          icon={CircleHelp}
          tabindex={-1}
          tip="Skip it: neither yes nor no (S)"
          onclick={() => skip([sample.row])}
        />
      </span>
    {/snippet}
    {#if questions.error}
      <EmptyState title="Nothing to ask yet">{questions.error}</EmptyState>
    {:else if questions.current}
      <EmptyState icon={CircleCheck} title="Nothing is left to ask">
        Every sample is answered for this class, skipped, set aside or with a colleague.
      </EmptyState>
    {:else}
      <EmptyState title="Looking">{#snippet actions()}<Busy />{/snippet}</EmptyState>
    {/if}
  </Screenful>
</div>
<div class="toolbar foot">
  <Button shortcut="A" disabled={!rows.length} onclick={toggleAll}>
    {rows.length && ticked.length === rows.length ? "Untick all" : "Tick all"}
  </Button>
  <Button shortcut="U" disabled={!project.overview.undo} onclick={undo}>Undo</Button>
  <span class="muted grow truncate">Arrow keys move, and Space ticks.</span>
  <Button kind="primary" shortcut="Enter" disabled={!ready} onclick={confirm}>
    Answer {count(ticked.length)} yes, {count(rows.length - ticked.length)} no
  </Button>
</div>

<style>
  .sheet {
    display: flex;
    flex-direction: column;
  }
  [aria-busy="true"] :global(.card) {
    opacity: 0.5;
  }
  /* These are still to be read, so an unticked one is not dimmed. */
  .sheet :global(.card.unchecked .content > :first-child) {
    opacity: 1 !important;
  }
  .caption {
    height: 22px;
    margin: auto 18px -2px 0;
  }
  .foot {
    border-top: 1px solid var(--border);
    border-bottom: 0;
  }
</style>

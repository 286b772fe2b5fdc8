<!-- @component An audit under way. Nothing here shows a prediction, which would sway the answer. -->
<script lang="ts">
  import { sort } from "d3-array";
  import { api } from "../api/client";
  import type { Question } from "../api/schema";
  import { Hold } from "../colleagues/handOuts.svelte";
  import { edit, editRows, undo } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import { Wishes } from "../state/wishes.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { useClassKeys } from "../ui/classKeys.svelte";
  import ClassPicker from "../ui/ClassPicker.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import { classesIn, labelOf, NO_CLASS, toggled } from "../ui/labelSets";
  import Meter from "../ui/Meter.svelte";
  import SampleContent from "../ui/SampleContent.svelte";

  let { questions, revision }: { questions: Question[]; revision: number } = $props();

  const MOST_BUTTONS = 300;
  /** The questions that are kept from colleagues: the one in view, and the next few. */
  const HELD = 3;
  /** Answers on their way, so that a quick second key goes to the next sample. */
  const sent = new Wishes<number, string>(() => revision);

  const answered = $derived(questions.filter(({ answer }) => answer !== null).length);
  const open = $derived(questions.filter(({ row, answer }) => answer === null && !sent.get(row)));
  const hold: Hold = new Hold(() => own.slice(0, HELD).map(({ row }) => row), { audit: true });
  const own = $derived(open.filter(({ row }) => !hold.taken.has(row)));
  const current = $derived(hold.known ? own.at(0) : undefined);
  const { multilabel } = $derived(project.overview);
  const row = $derived(current?.row);
  /** With several labels, the classes that are ticked for the sample in view. */
  let ticked: string[] = $derived((void row, []));
  /** A class that an answer names may exist nowhere else, until the audit is scored. */
  const names = $derived([
    ...new Set([
      ...project.classes.map(({ name }) => name),
      ...questions.flatMap(({ answer, new_class }) =>
        new_class ? (multilabel ? classesIn(answer!) : [answer!]) : [],
      ),
      ...ticked,
    ]),
  ]);
  const keyed = useClassKeys(() => names, pick);
  const unkeyed = $derived(
    sort(names.slice(keyed().length), (name) => project.spoken(name).toLowerCase()),
  );

  function pick(name: string) {
    if (multilabel) ticked = toggled(ticked, name);
    else answer(name);
  }

  function answer(text: string) {
    if (!current) return;
    const label = multilabel ? classesIn(text) : text;
    const saved = editRows(
      [current.row],
      ([row]) => api.POST("/api/audits/answer", { body: { row, label } }),
      { teaches: false },
    );
    void sent.make(current.row, text, saved);
  }
  const finish = () => edit(() => api.POST("/api/audits/finish"));

  useShortcuts("Auditing", [
    { keys: ["Delete", "J"], label: "None of these", run: () => answer(NO_CLASS) },
    {
      keys: ["Enter"],
      label: "Confirm the ticked classes, with several labels",
      applies: () => multilabel,
      run: () => answer(labelOf(ticked)),
    },
    { keys: ["Backspace", "U"], label: "Undo", run: undo },
  ]);
</script>

{#snippet choice(name: string, key?: string)}
  <Button
    shortcut={key}
    pressed={multilabel ? ticked.includes(name) : undefined}
    onclick={() => pick(name)}
  >
    {#if ticked.includes(name)}<span aria-hidden="true">✓</span>{/if}<ClassChip {name} />
  </Button>
{/snippet}

<div class="toolbar">
  <h2>{questions[0].keep ? "Test set" : "Audit"}</h2>
  <span class="progress row grow">
    <Meter value={answered / questions.length} />
    <span class="number muted">{answered} of {questions.length}</span>
  </span>
  <Button
    kind="quiet"
    tip="Drop this audit with its answers"
    onclick={() => edit(() => api.POST("/api/audits/discard"), { teaches: false })}
  >
    Discard
  </Button>
  {#if open.length}
    <Button tip="Fewer answers give a wider interval" disabled={!answered} onclick={finish}>
      Score so far
    </Button>
  {/if}
</div>
{#if current}
  <figure class="grow" aria-label="Sample to audit" data-row={current.row}>
    <SampleContent sample={current} large />
  </figure>
  <div class="answers stack" data-repeats="slow">
    <div class="row">
      <ClassPicker
        everywhere
        first={names}
        onpick={(name) => ticked.includes(name) || pick(name)}
      />
      <span class="grow"></span>
      {#if multilabel}
        <Button
          kind="primary"
          shortcut="Enter"
          tip="The ticked classes are yes, and every other is no"
          onclick={() => answer(labelOf(ticked))}
        >
          {ticked.length ? `Confirm ${ticked.length}` : "None of these"}
        </Button>
      {:else}
        <Button
          shortcut="Delete"
          tip="It counts as an error{questions[0].keep ? '' : ', and becomes junk'}"
          onclick={() => answer(NO_CLASS)}
        >
          None of these
        </Button>
      {/if}
    </div>
    {#if multilabel}
      <p class="row">
        {#if ticked.length}<ClassChip name={labelOf(ticked)} brief />{:else}<span class="muted">
            Tick every class that applies.
          </span>{/if}
      </p>
    {/if}
    {#if unkeyed.length}
      <p class="small muted">
        There are {count(names.length)} classes. Type a name, or scroll for the rest, from A to Z.
      </p>
    {/if}
    <div class="classes row scroll" role="group" aria-label="Classes to choose from">
      {#each keyed() as { name, key } (name)}
        {@render choice(name, key)}
      {/each}
      {#each unkeyed.slice(0, MOST_BUTTONS) as name (name)}
        {@render choice(name)}
      {/each}
      {#if unkeyed.length > MOST_BUTTONS}
        <span class="small muted">
          Type to find the other {count(unkeyed.length - MOST_BUTTONS)}.
        </span>
      {/if}
    </div>
  </div>
{:else if open.length}
  {#if hold.known}
    <EmptyState title="The rest are with a colleague">
      {plural(open.length, "question")} to go, in another tab or in someone’s hand-out.
    </EmptyState>
  {/if}
{:else}
  <EmptyState title="Every sample is answered">
    Scoring compares your answers with the predictions from before the audit, and then
    {questions[0].keep ? "keeps them in the test set" : "makes shots of them"}.
    {#snippet actions()}<Button kind="primary" onclick={finish}>Score the audit</Button>{/snippet}
  </EmptyState>
{/if}

<style>
  .progress {
    margin: 0 8px;
  }
  figure {
    margin: 12px 12px 0;
    border-radius: var(--radius);
    background: var(--sunken);
  }
  .answers {
    padding: 12px;
  }
  .classes {
    flex-wrap: wrap;
    /* It ends halfway down a row, which shows that more follow. */
    max-height: calc(5.5 * var(--control) + 5 * 6px);
    gap: 6px;
  }
</style>

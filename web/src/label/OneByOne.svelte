<!-- @component The queue: one sample, one key. -->
<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import type { Sample } from "../api/schema";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import ClassPicker from "../ui/ClassPicker.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { plural } from "../ui/format";
  import SampleContent from "../ui/SampleContent.svelte";
  import Choices from "./Choices.svelte";
  import { Queue, ranked } from "./queue.svelte";
  import QueueStrip from "./QueueStrip.svelte";

  const queue = new Queue();
  /** Stays on screen, dimmed, until the next one is known. */
  const sample: Sample | undefined = $derived(queue.current ?? queue.decisions.at(0)?.sample);

  export const give = (name: string) => queue.pick(() => name);
  const { multilabel } = $derived(project.overview);
  const skip = () => queue.decide({ instead: "Skipped" });
  const junk = () => queue.decide({ instead: "Junk" });
  const explain = () => (navigation.sample = queue.current?.row);

  useShortcuts("Labelling one by one", [
    { keys: ["ArrowRight", "S"], label: "Skip", run: skip },
    { keys: ["Delete", "J"], label: "Set aside as junk", run: junk },
    { keys: ["Backspace", "U", "Ctrl+Z"], label: "Undo", run: queue.undo },
    { keys: ["W"], label: "See why the model thinks so", run: explain },
  ]);
</script>

<!-- The field is there even while no sample is, so that typing never sets off a shortcut. -->
<div class="desk grow" aria-busy={!queue.current && !queue.finished}>
  {#if queue.finished && !queue.current}
    <EmptyState icon={CircleCheck} title="Nothing is left to label">
      Every sample is labelled, skipped, set aside or with a colleague. Export the result, or bring
      back what you skipped.
      {#snippet actions()}<Button onclick={() => navigation.ask("export")}>Export</Button>{/snippet}
    </EmptyState>
  {:else if queue.error && !queue.current}
    <EmptyState title="No suggestions">{queue.error}</EmptyState>
  {:else if !sample}
    <EmptyState title="Finding samples to suggest">
      {#snippet actions()}<Busy />{/snippet}
    </EmptyState>
  {:else}
    <figure aria-label="Sample to label" data-row={queue.current?.row}>
      <div class="content grow"><SampleContent {sample} large /></div>
      <figcaption class="row">
        <span class="truncate grow muted">Sample {sample.id}</span>
        {#if !queue.current}<Busy />{/if}
        <Button
          small
          kind="quiet"
          shortcut="W"
          tip="Its nearest shots, and each learner’s vote"
          onclick={explain}
        >
          Why?
        </Button>
      </figcaption>
    </figure>
  {/if}
  <div class="answers stack" data-repeats="slow">
    {#if queue.refused.length}
      <div class="refused row" role="alert">
        <span class="grow">
          <strong>{plural(queue.refused.length, "decision")} not saved.</strong>
          {queue.refused[0].refusal}
        </span>
        <Button kind="primary" onclick={queue.retry}>Try again</Button>
        <Button shortcut="Backspace" tip="Decide on those samples again" onclick={queue.undo}>
          Go back
        </Button>
      </div>
    {/if}
    <div class="row">
      <ClassPicker
        everywhere
        placeholder={project.classes.length
          ? "Type a class’s name, or a new one"
          : "Name the class of this sample"}
        first={sample && ranked(sample)}
        onpick={(name) => queue.pick(() => name, true)}
      />
      {#if multilabel}
        {const n = $derived(sample ? queue.ticked(sample).length : 0)}
        <Button
          kind="primary"
          shortcut="Enter"
          tip="The ticked classes are yes, and every other is no"
          disabled={!queue.current}
          onclick={queue.confirm}
        >
          {n ? `Confirm ${n}` : "None"}
        </Button>
      {/if}
    </div>
    {#if sample && (queue.current || !queue.finished)}<Choices {sample} {queue} />{/if}
    {#if multilabel && !project.classes.length}
      <p class="muted">
        Type a name for each of this sample’s classes, with <kbd>Enter</kbd> after each. One more
        <kbd>Enter</kbd> confirms them.
      </p>
    {:else if !multilabel && project.classes.length < 2}
      <p class="muted">
        The queue begins with samples that are typical of your data. Type a name for this one’s
        class and press <kbd>Enter</kbd>. Each class gets a number key.
      </p>
    {/if}
    <span class="grow"></span>
    <div class="row">
      <Button shortcut="→" tip="Leave it unlabelled, and stop suggesting it" onclick={skip}>
        Skip
      </Button>
      <Button
        shortcut="Delete"
        tip="{multilabel
          ? 'It is unusable'
          : 'It belongs to no class'}: it teaches nothing and gets no label"
        onclick={junk}
      >
        Junk
      </Button>
      <span class="grow"></span>
      <Button
        shortcut="Backspace"
        data-repeats="fast"
        disabled={!project.overview.undo && !queue.decisions.length}
        onclick={queue.undo}
      >
        Undo
      </Button>
    </div>
  </div>
</div>
<QueueStrip {queue} />

<style>
  .desk {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr) clamp(340px, 42%, 560px);
    gap: 16px;
    padding: 12px;
  }
  figure {
    display: flex;
    flex-direction: column;
    gap: 6px;
  }
  .content {
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--sunken);
  }
  [aria-busy="true"] .content {
    opacity: 0.35;
  }
  .refused {
    padding: 8px;
    border: 1px solid var(--bad);
    border-radius: var(--radius);
  }
  .answers {
    gap: 6px;
  }
</style>

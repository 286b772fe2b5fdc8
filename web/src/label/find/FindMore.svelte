<!-- @component The likeliest members of one class, to answer with yes or no. -->
<script lang="ts">
  import { api } from "../../api/client";
  import type { FindProgress } from "../../api/schema";
  import { editRowless } from "../../state/edits";
  import { project } from "../../state/project.svelte";
  import { useShortcuts } from "../../state/shortcuts.svelte";
  import ClassChip from "../../ui/ClassChip.svelte";
  import ClassPicker from "../../ui/ClassPicker.svelte";
  import EmptyState from "../../ui/EmptyState.svelte";
  import { field } from "../../ui/field.svelte";
  import AnswerSheet from "../AnswerSheet.svelte";

  interface Props {
    name: string | undefined;
    progress: FindProgress | undefined;
    onpick: (name: string) => unknown;
  }
  let { name, progress, onpick }: Props = $props();

  let picker: ClassPicker;
  let input = $state<HTMLInputElement>();

  /** The search can also be changed from elsewhere, and then has other questions. */
  const search = $derived(`${Boolean(progress?.waiting)} ${progress?.words ?? ""}`);

  const start = (name: string, words: string) =>
    editRowless(() => api.POST("/api/find-more/start", { body: { name, words } }), {
      teaches: false,
    });

  async function pick(typed: string) {
    (document.activeElement as HTMLElement).blur();
    if (project.classNumber(typed) >= 0) return onpick(typed);
    if (await start(typed, "")) onpick(project.classes.at(-1)!.name);
  }

  useShortcuts("Finding more", [
    { keys: ["C"], label: "Choose the class, or name a new one", run: () => picker.focus() },
    { keys: ["/"], label: "Type search words", run: () => input?.focus() },
  ]);
</script>

<div class="toolbar">
  <span class="question row grow">
    {#if name !== undefined}
      <strong class="row"><ClassChip {name} /></strong>
      <span class="muted truncate">
        {progress?.waiting ? "Drawn at random. Tick any that belong." : "Tick those that belong."}
      </span>
    {/if}
  </span>
  {#if name !== undefined && (project.overview.has_words || project.overview.has_texts)}
    {const sought = $derived(name)}
    <input
      bind:this={input}
      aria-label="Search words"
      placeholder="Search words"
      data-tip="Words to look for, in place of the class’s name. Your answers soon outweigh them."
      onkeydown={({ key, isComposing }) => key === "Enter" && !isComposing && input?.blur()}
      {@attach field(
        () => progress?.words ?? "",
        ({ value }) => start(sought, value),
      )}
    />
  {/if}
  <ClassPicker bind:this={picker} placeholder="Class to find, or a new one" onpick={pick} />
</div>
{#if name === undefined}
  <EmptyState title="What are you looking for?">
    Press <kbd>C</kbd> and name it. Then say yes or no to the likeliest samples. The others need no class.
  </EmptyState>
{:else}
  {const sought = $derived(name)}
  {#key name}
    <AnswerSheet
      {name}
      roomy
      request={(n) => (
        void search,
        api.POST("/api/find-more/queue", { body: { name: sought, n } })
      )}
    />
  {/key}
{/if}

<style>
  .question {
    flex-basis: 0;
  }
  .toolbar :global(input) {
    width: 200px;
  }
</style>

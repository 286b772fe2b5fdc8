<!-- @component Adds a batch of samples to the project, from a file or a path. -->
<script lang="ts">
  import Upload from "@lucide/svelte/icons/upload";
  import { onDestroy } from "svelte";
  import { api, body, uploading, type Answer, type ApiError } from "../api/client";
  import type { Added } from "../api/schema";
  import { filter } from "../samples/filter.svelte";
  import { announce, undo } from "../state/edits";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { toasts } from "../state/toasts.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import FileInput from "../ui/FileInput.svelte";
  import { listed, plural } from "../ui/format";
  import JobProgress from "../ui/JobProgress.svelte";

  const FILES = {
    texts: "A table of texts, or a zip of tables or text files.",
    images: "A zip of images, or one image. For a folder, give its path.",
    vectors: "A .npy or .npz file, or a table of vectors, from the same model as the others.",
  };

  let { onclose }: { onclose: () => void } = $props();

  let path = $state("");
  let name = $state("");
  let textColumn = $state("");
  let busy = $state(false);
  let failure = $state<string>();
  let result = $state.raw<Added>();
  let picker: FileInput;
  let open = true;
  onDestroy(() => (open = false));

  const { kind } = $derived(project.whole);
  const choices = $derived({
    batch: name.trim() || undefined,
    text_column: textColumn.trim() || undefined,
  });

  // Encoding can take minutes, so it does not join the queue of edits, which it would hold up.
  async function add(answer: Answer<Added>) {
    [busy, failure, result] = [true, undefined, undefined];
    try {
      const added = await body(answer);
      await project.sync();
      if (open) result = added;
      else await announce(added, { teaches: false });
    } catch (error) {
      failure = (error as ApiError).message;
      if (!open) toasts.show({ text: "No sample was added.", detail: failure, error: true });
    }
    busy = false;
  }

  function addPath(event: SubmitEvent) {
    event.preventDefault();
    void add(api.POST("/api/batch/path", { body: { path, ...choices } }));
  }

  function showOnly({ column, batches }: Added) {
    filter.only(column!, batches);
    navigation.go("samples");
    onclose();
  }

  function upload(file: File) {
    const params = { query: { name: file.name, ...choices } };
    void add(api.POST("/api/uploads/batch", { params, ...uploading(file) }));
  }
</script>

{#snippet done()}
  {#if result?.step && result.step === project.whole.step}
    <Button onclick={() => undo().then((undone) => undone && onclose())}>Undo</Button>
  {/if}
  <Button onclick={() => (result = undefined)}>Add more</Button>
  {#if result?.batches.length}<Button onclick={() => showOnly(result!)}>Show them</Button>{/if}
  <Button kind="primary" onclick={onclose}>Done</Button>
{/snippet}

<Dialog title="Add samples" width={540} {onclose} footer={result && done}>
  {#if result}
    {const { saved, summary, repeated, new_classes, notes } = $derived(result)}
    <p role="status">
      <strong>
        {saved
          ? `${summary}.`
          : `Nothing to add: the project has the ${plural(repeated, "sample")} already.`}
      </strong>
    </p>
    {#if new_classes.length}<p>New classes: {listed(new_classes, 12)}.</p>{/if}
    {#each notes as note, i (i)}<p class="muted">{note}</p>{/each}
  {:else}
    <p class="muted">
      The project keeps a copy of the batch, so the file can be overwritten tomorrow. Its labels
      become shots, and samples that the project has already are left out.
    </p>
    <div class="row choices">
      <label class="stack grow">
        Name of the batch
        <input placeholder="The file’s name" spellcheck="false" bind:value={name} />
      </label>
      {#if kind === "texts"}
        <label class="stack grow">
          Text column
          <input placeholder="As in the project" spellcheck="false" bind:value={textColumn} />
        </label>
      {/if}
    </div>
    <div class="way stack">
      <h3>From a file</h3>
      <div class="row">
        <p class="muted grow">{FILES[kind]}</p>
        <Button
          icon={Upload}
          kind="primary"
          data-autofocus
          disabled={busy}
          onclick={() => picker.ask()}
        >
          Choose a file
        </Button>
      </div>
    </div>
    <form class="way stack" onsubmit={addPath}>
      <h3>From a path</h3>
      <div class="row">
        <input
          class="grow"
          aria-label="Path"
          placeholder="A folder or file on the machine that runs Anyshot"
          spellcheck="false"
          bind:value={path}
        />
        <Button type="submit" disabled={busy || !path.trim()}>Add</Button>
      </div>
    </form>
  {/if}
  <FileInput bind:this={picker} onpick={upload} />
  {#if busy}
    {#each project.status!.jobs as job (job.id)}<JobProgress {job} />{/each}
    <p class="row muted"><Busy /> Adding. You can close this and go on working.</p>
  {/if}
  {#if failure}<p class="failure" role="alert">{failure}</p>{/if}
</Dialog>

<style>
  p {
    overflow-wrap: anywhere;
  }
  .choices label {
    gap: 4px;
  }
  .way {
    padding-top: 12px;
    border-top: 1px solid var(--border);
  }
  .failure {
    color: var(--bad);
    white-space: pre-line;
  }
</style>

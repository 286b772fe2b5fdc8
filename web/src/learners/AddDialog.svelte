<!-- @component Adds learners to the running project, from an encoder or a feature file. -->
<script lang="ts">
  import Upload from "@lucide/svelte/icons/upload";
  import { onDestroy } from "svelte";
  import { api, body, uploading, type Answer, type ApiError } from "../api/client";
  import type { Outcome } from "../api/schema";
  import { announce } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import { toasts } from "../state/toasts.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import FileInput from "../ui/FileInput.svelte";
  import { count } from "../ui/format";
  import JobProgress from "../ui/JobProgress.svelte";

  let { onclose }: { onclose: () => void } = $props();

  const usual = query(() => api.GET("/api/learners/encoders"), { renumber: rowless });
  let encoder = $state("");
  let busy = $state(false);
  let failure = $state<string>();
  let picker: FileInput;
  let open = true;
  onDestroy(() => (open = false));

  // Encoding can take minutes, so it does not join the queue of edits, which it would hold up.
  async function add(answer: Answer<Outcome>) {
    [busy, failure] = [true, undefined];
    try {
      await announce(await body(answer));
      if (open) onclose();
    } catch (error) {
      failure = (error as ApiError).message;
      if (!open) toasts.show({ text: "No learner was added.", detail: failure, error: true });
    }
    busy = false;
  }

  function encode(event: SubmitEvent) {
    event.preventDefault();
    void add(api.POST("/api/learners/encoders", { body: { encoder: encoder.trim() } }));
  }

  function upload(file: File) {
    const params = { query: { name: file.name } };
    void add(api.POST("/api/uploads/features", { params, ...uploading(file) }));
  }
</script>

<Dialog title="Add learners" width={520} {onclose}>
  {#if project.overview.kind !== "vectors"}
    <form class="stack" onsubmit={encode}>
      <h3>From an encoder</h3>
      <p class="muted">
        A Hugging Face model, a model's folder, or an encoder that needs no model. Every sample is
        encoded, and each layer that is kept becomes a learner.
      </p>
      <div class="row">
        <input
          class="grow"
          aria-label="Encoder"
          placeholder="Name of an encoder"
          spellcheck="false"
          data-autofocus
          bind:value={encoder}
        />
        <Button type="submit" kind="primary" disabled={busy || !encoder.trim()}>Add encoder</Button>
      </div>
      <div class="usual row">
        {#each usual.current ?? [] as name (name)}
          <Button small onclick={() => (encoder = name)}>{name}</Button>
        {/each}
      </div>
    </form>
  {/if}
  <div class="stack">
    <h3>From a feature file</h3>
    <p class="muted">
      A .npy or .npz file or a table of vectors, with a row for each of the
      {count(project.overview.samples)} samples: in their order, or with their ids. The project keeps
      a copy.
    </p>
    <div>
      <Button icon={Upload} disabled={busy} onclick={() => picker.ask()}>Choose a file</Button>
    </div>
    <FileInput bind:this={picker} onpick={upload} />
  </div>
  {#if busy}
    {#each project.status!.jobs as job (job.id)}<JobProgress {job} />{/each}
    <p class="row muted"><Busy /> You can close this window and go on working.</p>
  {/if}
  {#if failure}<p class="failure" role="alert">{failure}</p>{/if}
</Dialog>

<style>
  form {
    padding-bottom: 14px;
    border-bottom: 1px solid var(--border);
  }
  .usual {
    flex-wrap: wrap;
  }
  .failure {
    color: var(--bad);
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
</style>

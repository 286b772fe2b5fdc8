<!-- @component Takes labels from a file, and says what they changed. -->
<script lang="ts">
  import Upload from "@lucide/svelte/icons/upload";
  import { api, body, uploading } from "../api/client";
  import type { Labelled } from "../api/schema";
  import { announce, inTurn, undo } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { toasts } from "../state/toasts.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import FileInput from "../ui/FileInput.svelte";
  import { count, listed, plural } from "../ui/format";

  let { onclose }: { onclose: () => void } = $props();

  let input: FileInput;
  let reading = $state(false);
  let result = $state.raw<Labelled & { file: string; step: number }>();

  async function upload(file: File) {
    const params = { query: { name: file.name } };
    toasts.dismiss();
    [reading, result] = [true, undefined];
    result = await inTurn(async () => {
      const outcome = await body(api.POST("/api/uploads/labels", { params, ...uploading(file) }));
      await announce({ ...outcome, notes: [] });
      return { ...outcome, file: file.name, step: project.overview.step };
    });
    reading = false;
  }
</script>

<Dialog title="Import labels" width={520} {onclose}>
  {#if result}
    {const { file, added, replaced, removed, new_classes, conflicts, notes } = $derived(result)}
    <p>
      <strong>{file}</strong> added {plural(added, "label")}, replaced {count(replaced)} and removed {count(
        removed,
      )}.
    </p>
    {#if new_classes.length}<p>New classes: {listed(new_classes, 12)}.</p>{/if}
    {#if conflicts}<p>The Trust tab lists {plural(conflicts, "conflict")} to settle.</p>{/if}
    {#each notes as note, i (i)}<p class="muted">{note}</p>{/each}
  {:else}
    <p>
      Give a table with the columns <code>id</code> and <code>label</code>: CSV, TSV, Excel, Parquet
      or JSON Lines.
    </p>
    <p class="muted">
      A corrected export will do too, as a table, a zip of class folders, or the JSON of Label
      Studio or FiftyOne. Predictions that nobody changed do not become labels. The import is one
      edit, which can be undone.
    </p>
  {/if}
  <FileInput bind:this={input} onpick={upload} />
  {#snippet footer()}
    {#if reading}<Busy />{/if}
    {#if result?.saved && result.step === project.overview.step}
      <Button onclick={() => undo().then((undone) => undone && onclose())}>Undo the import</Button>
    {/if}
    <Button
      icon={Upload}
      kind={result ? "plain" : "primary"}
      data-autofocus
      disabled={reading}
      onclick={() => input.ask()}
    >
      Choose {result ? "another" : "a"} file
    </Button>
    {#if result}<Button kind="primary" onclick={onclose}>Done</Button>{/if}
  {/snippet}
</Dialog>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

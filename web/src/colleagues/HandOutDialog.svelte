<!-- @component Exports suggestions for one person to label elsewhere, and lists those that are out. -->
<script lang="ts">
  import { api, FILE } from "../api/client";
  import type { HandOutRequest } from "../api/schema";
  import { save } from "../state/downloads.svelte";
  import { attempt } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { plural } from "../ui/format";
  import Segmented from "../ui/Segmented.svelte";
  import { MAX_NAME, tidied } from "./author.svelte";

  let { onclose }: { onclose: () => void } = $props();

  const id = $props.id();
  const { has_images, has_texts } = project.overview;
  const FORMATS = [
    { value: "xlsx", label: "Excel", tip: "With the classes to choose from, and any images" },
    { value: "csv", label: "CSV" },
    { value: "label-studio", label: "Label Studio", disabled: !has_images && !has_texts },
  ] as const;
  const request = $state<HandOutRequest>({ by: "", n: 100, format: "xlsx" });
  let busy = $state(false);
  const out = query(() => api.GET("/api/hand-outs/exported"), { renumber: rowless });

  async function submit(event: SubmitEvent) {
    event.preventDefault();
    const body = { ...request, by: tidied(request.by) };
    const name = `hand-out-${body.by}.${body.format === "label-studio" ? "zip" : body.format}`;
    busy = true;
    await save(api.POST("/api/export/hand-out", { body, ...FILE }), name);
    busy = false;
    out.refresh();
  }

  async function release(by: string) {
    await attempt(api.POST("/api/hand-outs/exported/release", { body: { by } }));
    out.refresh();
  }
</script>

<Dialog title="A hand-out for a colleague" {onclose}>
  <p class="muted">
    The samples most worth labelling next. Nobody else is asked about them for a week. Bring the
    answers back with Import labels, on the Label tab.
  </p>
  <form {id} onsubmit={submit}>
    <label for="{id}-by">For</label>
    <input
      id="{id}-by"
      required
      placeholder="Their name"
      maxlength={MAX_NAME}
      data-autofocus
      bind:value={request.by}
    />
    <label for="{id}-n">Samples</label>
    <input id="{id}-n" type="number" required min="1" max="1000" bind:value={request.n} />
    <span>As</span>
    <div class="row">
      <Segmented label="Format" options={FORMATS} bind:value={request.format} />
    </div>
  </form>
  {#if out.current?.length}
    <h3>Still out</h3>
    <ul class="stack" aria-label="Samples that are out">
      {#each out.current as { by, unlabelled } (by)}
        <li class="row">
          <span class="grow truncate">{plural(unlabelled, "sample")} with {by}</span>
          <Button small tip="Let others have these samples" onclick={() => release(by)}>
            Release
          </Button>
        </li>
      {/each}
    </ul>
  {/if}
  {#snippet footer()}
    <Button type="submit" form={id} kind="primary" disabled={busy}>Export</Button>
  {/snippet}
</Dialog>

<style>
  form {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 8px 12px;
    align-items: center;
  }
  [type="number"] {
    width: 90px;
  }
</style>

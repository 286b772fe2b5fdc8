<!-- @component Adds a class, or renames, describes, merges or deletes the one that is named. -->
<script lang="ts">
  import { api } from "../api/client";
  import { edit } from "../state/edits";
  import { project } from "../state/project.svelte";
  import Button from "./Button.svelte";
  import ClassPicker from "./ClassPicker.svelte";
  import Dialog from "./Dialog.svelte";
  import { plural } from "./format";
  import Menu from "./Menu.svelte";

  let { name, onclose }: { name: string; onclose: () => void } = $props();

  const id = $props.id();
  /** The class as it was on opening. */
  const before = project.classes.find((summary) => summary.name === name);
  let typed = $state(before?.name ?? "");
  let description = $state(before?.description ?? "");

  async function finish(...requests: Parameters<typeof edit>[0][]) {
    for (const request of requests) if (!(await edit(request))) return;
    onclose();
  }

  const merge = (to: string) =>
    finish(() => api.POST("/api/classes/merge", { body: { name, to } }));

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const add = () => api.POST("/api/classes/add", { body: { name: typed, description } });
    const describe = () => api.POST("/api/classes/describe", { body: { name, description } });
    const rename = () => api.POST("/api/classes/rename", { body: { name, to: typed } });
    if (!before) return finish(add);
    return finish(
      ...(description === before.description ? [] : [describe]),
      ...(typed === name ? [] : [rename]),
    );
  }
</script>

<Dialog title={before ? `Edit ${name}` : "Add a class"} {onclose}>
  <form {id} class="stack" onsubmit={submit}>
    <label for="{id}-name">Name</label>
    <input id="{id}-name" data-autofocus required autocomplete="off" bind:value={typed} />
    <label for="{id}-description">Description</label>
    <textarea id="{id}-description" rows="3" bind:value={description}></textarea>
    <p class="small muted">
      {project.overview.has_words
        ? "Samples are compared with these words in place of the name, so they teach the class even without shots."
        : "A note for whoever labels. No encoder of this project reads words."}
    </p>
  </form>
  {#snippet footer()}
    {#if before}
      <Button
        kind="danger"
        tip="Returns its {plural(before.shots, 'shot')} to the pool. This can be undone."
        onclick={() => finish(() => api.POST("/api/classes/delete", { body: { name } }))}
      >
        Delete
      </Button>
      <Menu label="Merge into…" placement="bottom-start" disabled={project.classes.length < 2}>
        {#snippet children(close)}
          <ClassPicker
            inline
            create={false}
            except={[name]}
            onpick={(to) => (close(), merge(to))}
          />
        {/snippet}
      </Menu>
      <span class="grow"></span>
    {/if}
    <Button kind="primary" type="submit" form={id}>{before ? "Save" : "Add"}</Button>
  {/snippet}
</Dialog>

<style>
  form {
    gap: 4px;
  }
  input {
    margin-bottom: 8px;
  }
  textarea {
    resize: vertical;
  }
</style>

<!-- @component Adds a class, or renames, describes, merges or deletes the one that is named. -->
<script lang="ts">
  import { onDestroy } from "svelte";
  import { api } from "../api/client";
  import { editRowless } from "../state/edits";
  import { project } from "../state/project.svelte";
  import Button from "./Button.svelte";
  import ClassPicker from "./ClassPicker.svelte";
  import Dialog from "./Dialog.svelte";
  import { plural } from "./format";
  import Menu from "./Menu.svelte";

  let { name: opened, onclose }: { name: string; onclose: () => void } = $props();

  const id = $props.id();
  /** The class as it was on opening. An edit can wait for its turn until after this has closed. */
  const before = project.classes.find((summary) => summary.name === opened);
  const name = before?.name ?? "";
  let typed = $state(name);
  let description = $state(before?.description ?? "");
  let closed = false;
  onDestroy(() => (closed = true));

  async function finish(...requests: Parameters<typeof editRowless>[0][]) {
    for (const request of requests) if (!(await editRowless(request))) return;
    if (!closed) onclose();
  }

  const merge = (to: string) =>
    finish(() => api.POST("/api/classes/merge", { body: { name, to } }));

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const [to, words] = [typed, { description }];
    const add = () => api.POST("/api/classes/add", { body: { name: to, ...words } });
    const describe = () => api.POST("/api/classes/describe", { body: { name, ...words } });
    const rename = () => api.POST("/api/classes/rename", { body: { name, to } });
    if (!before) return finish(add);
    return finish(
      ...(description === before.description ? [] : [describe]),
      ...(to === name ? [] : [rename]),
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
      <Menu
        label="Merge into…"
        placement="bottom-start"
        disabled={project.classes.length < 2 || project.viewed !== undefined}
      >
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

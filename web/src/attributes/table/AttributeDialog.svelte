<!-- @component Renames or deletes an attribute. -->
<script lang="ts">
  import { api } from "../../api/client";
  import { edit } from "../../state/edits";
  import Button from "../../ui/Button.svelte";
  import Dialog from "../../ui/Dialog.svelte";

  let { attribute, onclose }: { attribute: string; onclose: () => void } = $props();

  const form = $props.id();
  let name = $derived(attribute);

  async function rename(event: SubmitEvent) {
    event.preventDefault();
    const body = { attribute, new_name: name };
    if (await edit(() => api.POST("/api/attributes/rename", { body }))) onclose();
  }

  async function remove() {
    const body = { attribute };
    if (await edit(() => api.POST("/api/attributes/delete", { body }))) onclose();
  }
</script>

<Dialog title="Edit the attribute" {onclose}>
  <form id={form} onsubmit={rename}>
    <label class="stack">Name <input required data-autofocus bind:value={name} /></label>
  </form>
  {#snippet footer()}
    <Button kind="danger" onclick={remove}>Delete</Button>
    <span class="grow"></span>
    <Button onclick={onclose}>Cancel</Button>
    <Button kind="primary" type="submit" {form}>Rename</Button>
  {/snippet}
</Dialog>

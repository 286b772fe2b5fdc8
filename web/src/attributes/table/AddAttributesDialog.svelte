<script lang="ts">
  import { api } from "../../api/client";
  import { edit } from "../../state/edits";
  import Button from "../../ui/Button.svelte";
  import Dialog from "../../ui/Dialog.svelte";
  import { choices } from "../choices.svelte";

  let { onclose }: { onclose: () => void } = $props();

  let text = $state("");
  const names = $derived(text.split("\n").flatMap((line) => line.trim() || []));

  async function add() {
    const body = { attributes: names };
    choices.mode = "table";
    if (await edit(() => api.POST("/api/attributes/add", { body }))) onclose();
  }
</script>

<Dialog title="Add attributes" {onclose}>
  <label class="stack">
    One name on each line. Names such as colour::red and colour::blue form a group.
    <textarea rows="6" data-autofocus bind:value={text}></textarea>
  </label>
  {#snippet footer()}
    <Button onclick={onclose}>Cancel</Button>
    <Button kind="primary" disabled={!names.length} onclick={add}>Add</Button>
  {/snippet}
</Dialog>

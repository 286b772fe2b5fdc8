<!-- @component Offers to make a single-label project one with several labels a sample. -->
<script lang="ts">
  import Tags from "@lucide/svelte/icons/tags";
  import { api } from "../api/client";
  import { editRowless } from "../state/edits";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";

  let asking = $state(false);

  async function convert() {
    if (await editRowless(() => api.POST("/api/multi-label"))) asking = false;
  }
</script>

<Button icon={Tags} small tip="Allow several labels a sample" onclick={() => (asking = true)} />
{#if asking}
  <Dialog title="Allow several labels a sample?" onclose={() => (asking = false)}>
    <p>
      Each class becomes a yes-or-no question, so a sample can have any number of them, or none.
    </p>
    <p class="muted">
      Every shot keeps its class, and counts as a no for the others. An attribute table is no longer
      used. This is one edit, which can be undone.
    </p>
    {#snippet footer()}
      <Button kind="quiet" onclick={() => (asking = false)}>Cancel</Button>
      <Button kind="primary" data-autofocus onclick={convert}>Allow several labels</Button>
    {/snippet}
  </Dialog>
{/if}

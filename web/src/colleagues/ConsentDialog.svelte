<!-- @component Says whose edit an undo, redo or restore would change, and asks whether it should. -->
<script lang="ts">
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { consent } from "./consent.svelte";

  const { verb, text, answer } = consent.asking!;
</script>

<Dialog title="An edit from elsewhere" onclose={() => answer(false)}>
  <p>{text}</p>
  {#snippet footer()}
    <Button data-autofocus onclick={() => answer(false)}>Leave it</Button>
    <Button kind="danger" onclick={() => answer(true)}>{verb}</Button>
  {/snippet}
</Dialog>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

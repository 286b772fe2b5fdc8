<!-- @component Shows whose name the edits of this tab are saved under, and takes another. -->
<script lang="ts">
  import User from "@lucide/svelte/icons/user-round";
  import UserPen from "@lucide/svelte/icons/user-round-pen";
  import { inTurn } from "../state/edits";
  import Button from "../ui/Button.svelte";
  import Menu from "../ui/Menu.svelte";
  import { author, MAX_NAME, tidied } from "./author.svelte";

  let typed = $state("");

  function submit(event: SubmitEvent, close: () => void) {
    event.preventDefault();
    const name = tidied(typed);
    // The edits that wait were made under the name before.
    if (name) void inTurn(async () => author.rename(name));
    typed = "";
    close();
  }
</script>

<div class="name row">
  <Menu
    icon={author.given === null ? UserPen : User}
    kind="quiet"
    label={author.name}
    aria-label="Your name: {author.name}"
    tip="Your edits are saved as {author.name}’s. Not you? Click to give your name"
  >
    {#snippet children(close)}
      <form class="stack" onsubmit={(event) => submit(event, close)}>
        <h2>Who is labelling?</h2>
        <div class="row">
          <input
            class="grow"
            aria-label="Name"
            placeholder={author.name}
            maxlength={MAX_NAME}
            bind:value={typed}
          />
          <Button type="submit" kind="primary">Save</Button>
        </div>
        <p class="small muted">
          Your name goes with your labels, so that colleagues who share this project can see where
          they disagree. This browser remembers it.
        </p>
      </form>
    {/snippet}
  </Menu>
</div>

<style>
  .name {
    flex: none;
  }
  .name > :global(button) {
    display: block;
    max-width: 110px;
    overflow: hidden;
    text-overflow: ellipsis;
  }
  .name > :global(button svg) {
    margin-right: 2px;
    vertical-align: -3px;
  }
  form {
    width: 280px;
    padding: 8px;
  }
</style>

<!-- @component How the source has changed since it was labelled. It stays until dismissed. -->
<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import { api } from "../api/client";
  import { inTurn } from "../state/edits";
  import { project } from "../state/project.svelte";
  import Button from "../ui/Button.svelte";

  const dismiss = () => inTurn(() => api.POST("/api/changes/dismiss").then(() => project.sync()));
</script>

{#if project.overview.changes.length}
  <section class="row" aria-label="Changes in the source">
    <TriangleAlert size={15} color="var(--warning)" aria-hidden="true" />
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
    <ul class="grow scroll" tabindex="0">
      {#each project.overview.changes as change, i (i)}<li>{change}</li>{/each}
    </ul>
    <Button small onclick={dismiss}>Dismiss</Button>
  </section>
{/if}

<style>
  section {
    flex: none;
    gap: 10px;
    margin: 0 8px 8px;
    padding: 6px 8px 6px 12px;
    border: 1px solid var(--warning);
    border-radius: 8px;
    background: var(--panel);
  }
  ul {
    max-height: 56px;
    overflow-wrap: anywhere;
  }
</style>

<script lang="ts">
  import { api } from "../api/client";
  import { attempt } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { dispatch } from "../state/shortcuts.svelte";
  import { theme } from "../state/theme.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import JobProgress from "../ui/JobProgress.svelte";
  import Tooltips from "../ui/Tooltips.svelte";
  import Workbench from "./Workbench.svelte";

  void project.follow();

  $effect.pre(() => {
    document.documentElement.dataset.theme = theme.name;
  });
</script>

<svelte:window onkeydown={dispatch} />

<div class="app">
  {#if project.lost}
    <p role="alert">
      <strong>{project.lost.message}</strong>
      {#if project.lost.status === 0}
        Earlier edits are saved, and new ones cannot be. Run <code>anyshot open</code> again to go on.
      {/if}
    </p>
  {/if}
  {#if project.ready}
    <Workbench />
  {:else if project.status?.paused}
    <main class="stack grow">
      <EmptyState title="Cancelled">
        What was encoded so far is kept.
        {#snippet actions()}
          <Button kind="primary" onclick={() => attempt(api.POST("/api/encode"))}>Go on</Button>
        {/snippet}
      </EmptyState>
    </main>
  {:else if project.status}
    {const { failure, jobs } = $derived(project.status)}
    <main class="stack grow">
      <EmptyState title={failure ? "The project could not be opened" : "Preparing the project"}>
        {failure ?? "You can begin to label as soon as the first samples are encoded."}
        {#snippet actions()}
          <div class="stack">
            {#each jobs as job (job.id)}<JobProgress {job} />{:else}{#if !failure}<Busy
                />{/if}{/each}
          </div>
        {/snippet}
      </EmptyState>
    </main>
  {/if}
</div>
<Tooltips />

<style>
  .app {
    display: flex;
    flex-direction: column;
    min-width: 860px;
    height: 100vh;
    min-height: 520px;
  }
  p {
    padding: 7px 16px;
    background: var(--bad);
    color: var(--panel);
    text-align: center;
  }
</style>

<!-- @component The next step, long work in progress, and what the last edit did. -->
<script lang="ts">
  import ArrowRight from "@lucide/svelte/icons/arrow-right";
  import X from "@lucide/svelte/icons/x";
  import { api } from "../api/client";
  import { preparing } from "../state/downloads.svelte";
  import { attempt } from "../state/edits";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { toasts } from "../state/toasts.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import { count, percent } from "../ui/format";
  import JobProgress from "../ui/JobProgress.svelte";

  const { next_step: step, encoded, samples, early, unchecked } = $derived(project.overview);
  const { jobs, failure, predicting } = $derived(project.status!);
  const arrived = $derived(step.action === "label" && navigation.tab === "label");
  const toast = $derived(toasts.current);

  /** Most edits are on screen sooner than this. One that retrains a model is acknowledged. */
  const ACKNOWLEDGED_MS = 150;
  const applying = $derived(project.applying > 0);
  let slow = $state(false);
  $effect(() => {
    slow = false;
    if (!applying) return;
    const timer = setTimeout(() => (slow = true), ACKNOWLEDGED_MS);
    return () => clearTimeout(timer);
  });
</script>

<footer class="row">
  {#if !(early && jobs.length)}
    <button class="step row" disabled={arrived} onclick={() => navigation.ask(step.action)}>
      <strong>Next step</strong>
      <span class="truncate muted">{step.text}</span>
      {#if !arrived}<ArrowRight size={13} aria-hidden="true" />{/if}
    </button>
  {/if}
  <span class="grow"></span>
  {#if unchecked}
    <span
      class="unchecked"
      data-tip="Too few labels have tested these predictions. Class names alone can be quite wrong, so no probability is high yet."
    >
      Predictions are unchecked
    </span>
  {/if}
  {#if failure}<span class="failure truncate" data-tip={failure}>{failure}</span>{/if}
  {#if project.waiting}
    <span
      class="ready number muted"
      data-tip="The other {count(
        project.waiting,
      )} wait to be encoded. The map, the lists and their figures are of the ready ones, a random part. Audits, the Trust tab’s counts and exports cover every sample."
    >
      {count(encoded)} of {count(samples)} samples are ready
    </span>
  {/if}
  {#if (project.waiting || early) && !jobs.length}
    <Button small onclick={() => attempt(api.POST("/api/encode"))}>Encode the rest</Button>
  {/if}
  {#if project.lagging}
    <span
      class="updating row muted"
      data-tip="Your edits are saved. The map’s colours, the counts and the learners’ figures are from before them, until every sample has been predicted again."
    >
      <Busy label="Updating predictions" />Updating predictions
      {#if predicting}<span class="number">{percent(predicting)}</span>{/if}
    </span>
  {:else if slow}
    <span class="updating muted">Applying your edit…</span>
  {/if}
  {#each preparing as file (file)}
    <span class="row">
      <Busy label="Exporting" /><span class="truncate">Preparing {file.name}</span>
    </span>
  {/each}
  {#each jobs as job (job.id)}<JobProgress {job} />{/each}
  <div class="messages" role="status" aria-label="Last edit">
    {#if toast}
      {#key toast}
        <div class={["toast row", { error: toast.error }]}>
          <strong class={{ truncate: !toast.error }}>{toast.text}</strong>
          {#if toast.detail}<span>{toast.detail}</span>{/if}
          <button class="row" aria-label="Dismiss" onclick={toasts.dismiss}>
            <X size={13} aria-hidden="true" />
          </button>
        </div>
      {/key}
    {/if}
  </div>
</footer>

<style>
  footer {
    flex: none;
    gap: 12px;
    height: 34px;
    padding: 0 8px 0 14px;
  }
  .step {
    flex: 0 20 auto;
    min-width: 90px;
    white-space: nowrap;
  }
  .step:hover:enabled span {
    color: var(--text);
  }
  .unchecked {
    flex: none;
    padding: 1px 8px;
    border: 1px dashed var(--muted);
    border-radius: var(--radius);
  }
  .ready,
  .updating {
    flex: none;
  }
  .failure {
    color: var(--bad);
  }
  .messages {
    z-index: 1;
    align-self: flex-end;
    min-width: 0;
    max-width: 55%;
    margin-bottom: 4px;
  }
  .toast {
    gap: 10px;
    padding: 4px 8px 4px 10px;
    border-radius: var(--radius);
    background: var(--text);
    color: var(--panel);
    white-space: nowrap;
    animation: arrive 0.15s;
  }
  .toast strong {
    font-weight: 500;
  }
  .toast:not(.error) span {
    flex: none;
    max-width: 380px;
    white-space: normal;
  }
  .toast button {
    flex: none;
  }
  .error {
    background: var(--bad);
    white-space: pre-line;
  }
  .error:has(span) strong {
    flex: none;
  }
  @keyframes arrive {
    from {
      translate: 0 4px;
    }
  }
</style>

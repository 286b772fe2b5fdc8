<!-- @component The audit: its questions while one is under way, else the last result. -->
<script lang="ts">
  import { api } from "../api/client";
  import { edit } from "../state/edits";
  import { whenAsked } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { moveSamples } from "../state/rows";
  import Button from "../ui/Button.svelte";
  import { count, plural } from "../ui/format";
  import SaveMenu from "../ui/SaveMenu.svelte";
  import AuditClasses from "./AuditClasses.svelte";
  import AuditQuestions from "./AuditQuestions.svelte";
  import AuditSummary from "./AuditSummary.svelte";
  import ProgressPlot from "./ProgressPlot.svelte";

  let typed = $state<number | null>(100);
  let view = $state<HTMLElement>();
  let controls = $state<HTMLElement>();

  const audits = query(() => api.GET("/api/audits"), {
    renumber: (answer, move) => ({ ...answer, questions: moveSamples(answer.questions, move) }),
  });
  const questions = $derived(audits.current?.questions ?? []);
  const results = $derived(audits.current?.results ?? []);
  const last = $derived(results.at(-1));
  const { samples, encoded, shots, junk, mean_confidence } = $derived(project.overview);
  const pool = $derived(encoded - shots - junk);
  const n = $derived(Math.min(pool, Math.max(1, Math.round(typed ?? 1))));
  /** Half of the 95% interval of an accuracy of 90%, in points. */
  const margin = $derived(Math.ceil(196 * Math.sqrt(0.09 / n)));
  const obstacle = $derived(
    encoded < samples
      ? "An audit draws from all the samples, and some are still being encoded"
      : mean_confidence === null && "There are no predictions to check",
  );

  function start(event: SubmitEvent) {
    event.preventDefault();
    const body = { n };
    void edit(() => api.POST("/api/audits/start", { body }), { teaches: false });
  }
  whenAsked("audit", () => controls?.querySelector<HTMLElement>("button")?.focus());
</script>

<section class="panel" aria-label="Accuracy">
  {#if questions.length}
    <AuditQuestions {questions} revision={audits.revision} />
  {:else}
    <div class="toolbar">
      <h2 class="grow">How good is it?</h2>
      <form class="row" bind:this={controls} onsubmit={start}>
        <input
          class="number"
          type="number"
          min="1"
          required
          aria-label="Samples to audit"
          data-tip={obstacle ||
            `${count(n)} of the ${count(pool)} unlabelled samples measure an accuracy near 90% to about ±${margin} points`}
          disabled={Boolean(obstacle)}
          bind:value={typed}
        />
        <Button
          type="submit"
          kind={last?.moved === 0 ? "plain" : "primary"}
          tip={obstacle || "Label a random sample, without seeing the predictions"}
          disabled={Boolean(obstacle)}
        >
          Audit {obstacle ? "samples" : plural(n, "sample")}
        </Button>
      </form>
      <SaveMenu {view} name="accuracy" />
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
    <div class="scroll grow" tabindex="0">
      <div class="findings stack" bind:this={view}>
        {#if audits.current}
          <AuditSummary audit={last} {pool} />
          <ProgressPlot audits={results} />
          {#if last}<AuditClasses classes={last.classes} />{/if}
        {/if}
      </div>
    </div>
  {/if}
</section>

<style>
  .findings {
    gap: 22px;
    padding: 16px;
  }
  input {
    width: 72px;
  }
</style>

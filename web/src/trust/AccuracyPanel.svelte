<!-- @component The audit: its questions while one is under way, else what follows from it. -->
<script lang="ts" module>
  const TOPICS = [
    { value: "accuracy", label: "Accuracy", tip: "How often the predictions are right" },
    { value: "automation", label: "Automate", tip: "Which labels can be left to the model" },
    { value: "counts", label: "Counts", tip: "How many samples each class has" },
  ] as const;
  let topic = $state<(typeof TOPICS)[number]["value"]>("accuracy");
</script>

<script lang="ts">
  import { api } from "../api/client";
  import { edit } from "../state/edits";
  import { whenAsked } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { moveSamples } from "../state/rows";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import SaveMenu from "../ui/SaveMenu.svelte";
  import Segmented from "../ui/Segmented.svelte";
  import AuditClasses from "./AuditClasses.svelte";
  import AuditQuestions from "./AuditQuestions.svelte";
  import AuditSummary from "./AuditSummary.svelte";
  import Automation from "./decisions/Automation.svelte";
  import ClassCounts from "./decisions/ClassCounts.svelte";
  import ProgressPlot from "./ProgressPlot.svelte";

  let typed = $state<number | null>(100);
  let keep = $state(false);
  let view = $state<HTMLElement>();
  let controls = $state<HTMLElement>();

  const audits = query(() => api.GET("/api/audits"), {
    renumber: (answer, move) => ({ ...answer, questions: moveSamples(answer.questions, move) }),
  });
  const questions = $derived(audits.current?.questions ?? []);
  const results = $derived(audits.current?.results ?? []);
  const tested = $derived(audits.current?.test_score ?? undefined);
  const last = $derived(tested ?? results.at(-1));
  const { samples, early, shots, junk, mean_confidence } = $derived(project.overview);
  const pool = $derived(samples - shots - junk);
  const unasked = $derived(pool - (tested ? tested.accuracy.of + (tested.left_out ?? 0) : 0));
  const n = $derived(Math.min(unasked, Math.max(1, Math.round(typed ?? 1))));
  /** Half of the 95% interval of an accuracy of 90%, in points. */
  const margin = $derived(Math.ceil(196 * Math.sqrt(0.09 / n)));
  const obstacle = $derived(
    early
      ? "An audit draws from all the samples, and some are still being encoded"
      : (mean_confidence === null || !unasked) && "There are no predictions to check",
  );

  /** Answers enough to assure a precision of 90 to 95% for much of a pool. */
  const TEST_SET = 300;

  const start = (body: { n: number; keep: boolean }) =>
    edit(() => api.POST("/api/audits/start", { body }), { teaches: false });
  function submit(event: SubmitEvent) {
    event.preventDefault();
    void start({ n, keep });
  }
  whenAsked("audit", () => controls?.querySelector<HTMLElement>("button")?.focus());
</script>

<section class="panel" aria-label="Accuracy">
  {#if questions.length}
    <AuditQuestions {questions} revision={audits.revision} />
  {:else}
    <div class="toolbar">
      <h2 class="grow">How good is it?</h2>
      <Segmented label="What to show" options={TOPICS} bind:value={topic} />
      <SaveMenu {view} name={topic} />
    </div>
    <div class="toolbar">
      <form class="row grow" bind:this={controls} onsubmit={submit}>
        <input
          class="number"
          type="number"
          min="1"
          required
          aria-label="Samples to audit"
          data-tip={obstacle ||
            `${count(n)} of the ${count(unasked)} unlabelled samples measure an accuracy near 90% to about ±${margin} points`}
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
        <label
          class="row"
          data-tip="The answers never teach. They score every later state, and can assure a precision"
        >
          <input type="checkbox" bind:checked={keep} />
          {tested ? "Add to the test set" : "Keep as a test set"}
        </label>
      </form>
      {#if tested}
        <Button
          kind="quiet"
          tip="End the test set, and make shots of its answers"
          onclick={() => edit(() => api.POST("/api/audits/release"))}
        >
          Release the test set
        </Button>
      {/if}
    </div>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
    <div class="scroll grow" tabindex="0">
      <div class="findings stack" bind:this={view}>
        {#if topic === "counts"}
          <ClassCounts />
        {:else if audits.current && topic === "automation"}
          {#if tested}
            <Automation />
          {:else}
            <EmptyState title="This takes a test set">
              Answer a random sample that never teaches. It shows from which probability the model’s
              labels are as precise as you need, so that only the rest need a person.
              {#snippet actions()}
                <Button
                  disabled={Boolean(obstacle)}
                  tip={obstacle || undefined}
                  onclick={() => start({ n: TEST_SET, keep: true })}
                >
                  Begin a test set of {count(Math.min(TEST_SET, unasked))}
                </Button>
              {/snippet}
            </EmptyState>
          {/if}
        {:else if audits.current}
          <AuditSummary audit={last} {pool} />
          <ProgressPlot audits={results.filter(({ top_up }) => !top_up)} />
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
  label {
    margin-left: 6px;
  }
  [type="number"] {
    width: 72px;
  }
</style>

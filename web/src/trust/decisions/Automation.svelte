<!-- @component Which labels can be left to the model, at a precision or recall that is assured. -->
<script lang="ts" module>
  const GOALS = [
    { value: "overall", label: "Precision", tip: "The share of the model’s labels that are right" },
    { value: "per_class", label: "Of each class", tip: "That precision for every class at once" },
    { value: "recall", label: "Recall", tip: "The share of one class’s samples that are found" },
  ] as const;
  let goal = $state<(typeof GOALS)[number]["value"]>("overall");
  let typed = $state<number | null>(90);
</script>

<script lang="ts">
  import { api, FILE } from "../../api/client";
  import { save } from "../../state/downloads.svelte";
  import { project } from "../../state/project.svelte";
  import { query, rowless } from "../../state/query.svelte";
  import Button from "../../ui/Button.svelte";
  import ClassChip from "../../ui/ClassChip.svelte";
  import { count, percent, plural } from "../../ui/format";
  import Segmented from "../../ui/Segmented.svelte";
  import TradeOffPlot from "./TradeOffPlot.svelte";

  let forNew = $state(false);
  let chosenClass = $state<string>();

  const names = $derived(project.classes.map(({ name }) => name));
  const sought = $derived(chosenClass && names.includes(chosenClass) ? chosenClass : names[0]);
  const wanted = $derived(typed && typed > 0 && typed < 100 ? +(typed / 100).toFixed(6) : 0);
  const per_class = $derived(goal === "per_class");
  const promise = $derived(
    goal === "recall" ? { recall: wanted, recall_of: sought } : { precision: wanted, per_class },
  );
  const plan = query(
    () =>
      wanted > 0 &&
      api.GET("/api/audits/thresholds", { params: { query: { ...promise, new: forNew } } }),
    { renumber: rowless },
  );
  const tradeOff = query(
    () =>
      goal !== "recall" &&
      api.GET("/api/audits/trade-off", { params: { query: { per_class, new: forNew } } }),
    { renumber: rowless },
  );
  const found = $derived(plan.error ? undefined : plan.current);
  const usable = $derived(found && !plan.loading && found.share !== 0);

  function saveTable() {
    const params = { query: { ...promise, format: "csv" as const } };
    return save(api.GET("/api/export/predictions", { params, ...FILE }), "predictions.csv");
  }
  function saveClassifier() {
    const params = { query: { ...promise, format: "classifier" as const } };
    return save(api.GET("/api/export/folder", { params, ...FILE }), "classifier.zip");
  }
</script>

<div class="row wanted">
  <Segmented label="What to assure" options={GOALS} bind:value={goal} />
  {#if goal === "recall"}
    <select aria-label="Class to find" bind:value={() => sought, (name) => (chosenClass = name)}>
      {#each names as name (name)}<option>{name}</option>{/each}
    </select>
  {/if}
  <label class="row">
    at least <input class="number" type="number" min="1" max="99.9" step="any" bind:value={typed} /> %
  </label>
  <label
    class="row"
    data-tip="What the classifier can promise. New samples are of other groups, and some are as hard as the shots"
  >
    <input type="checkbox" bind:checked={forNew} /> For new samples
  </label>
</div>

<div class="stack" role="status">
  {#if found}
    {const { share, given, given_rightly, more, answers, states, promise } = $derived(found)}
    {#if given !== null && given_rightly}
      {const [name, recall] = $derived(Object.entries(promise.recall!)[0])}
      <p><strong>{percent(given)} are labelled {name}</strong></p>
      <p class="muted">
        With 95% confidence, that finds at least {+(100 * recall).toFixed(4)}% of the class. In the
        test set, {count(given_rightly.right)} of the {count(given_rightly.of)} that got this label were
        of it.
      </p>
    {:else if share}
      <p>
        <strong>
          {percent(share)}
          {found.multilabel ? "of the predicted labels are given" : "are labelled automatically"}
        </strong>
      </p>
      <p class="muted">
        With 95% confidence, at least {+(100 * promise.precision!).toFixed(4)}% of
        {promise.per_class ? "each class’s" : "those"} labels are right.
        {#if found.multilabel}
          Each class that a sample is given counts as one label. The list may lack other classes.
        {:else if share < 1}The rest are left blank, for a person.{/if}
      </p>
    {:else}
      <p><strong>That cannot be assured yet</strong></p>
    {/if}
    <p class="muted">
      This rests on {plural(answers, "answer")}{#if states > 1}, and allows for the {count(states)}
        states of the project that were scored on them{/if}.
      {#if more}
        {plural(more.answers, "more answer")} would likely raise the share to {percent(more.share)}.
      {:else if share !== null && share < 0.95}
        To raise the share, label more{answers < 100 ? ", or add to the test set" : ""}.
      {/if}
    </p>
    {#if found.uncovered}
      <p role="note">
        <b>Nothing is assured of {plural(found.uncovered, "sample")}</b> that joined the pool after
        the test set began, or of others like them.
        {#if promise.precision}In the project they get no label.{/if}
        Add {found.missing ? plural(found.missing, "answer") : "answers"} to the test set to cover them.
      </p>
    {/if}
  {:else if plan.error || !wanted}
    <p class="muted">{plan.error ?? "Type a share between 0 and 100%."}</p>
  {/if}
</div>

<div class="row">
  <Button disabled={!usable} tip="A CSV table with these labels" onclick={saveTable}>
    Export predictions
  </Button>
  <Button disabled={!usable} tip="It keeps to this on new samples" onclick={saveClassifier}>
    Export classifier
  </Button>
</div>

{#if tradeOff.current && !tradeOff.error}
  <TradeOffPlot
    {...tradeOff.current}
    multilabel={project.overview.multilabel}
    chosen={found?.share ? { share: found.share, precision: found.promise.precision! } : undefined}
    onchoose={(precision) => (typed = Math.round(100 * precision))}
  />
{/if}

{#if found?.promise.per_class}
  <table>
    <thead><tr><th>Class</th><th class="number">Labelled from a probability of</th></tr></thead>
    <tbody>
      {#each Object.entries(found.thresholds) as [name, threshold] (name)}
        <tr>
          <td><span class="row"><ClassChip {name} /></span></td>
          <td class="number">{threshold === null ? "never" : percent(threshold, 1)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
{/if}

<style>
  .wanted {
    flex-wrap: wrap;
    gap: 8px 12px;
  }
  [type="number"] {
    width: 64px;
  }
  select {
    max-width: 160px;
  }
  strong {
    font-size: var(--title);
    overflow-wrap: anywhere;
  }
  table {
    table-layout: fixed;
  }
</style>

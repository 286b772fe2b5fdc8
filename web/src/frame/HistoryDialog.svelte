<script lang="ts">
  import { api } from "../api/client";
  import type { Difference, Edit } from "../api/schema";
  import { restore } from "../state/edits";
  import { query, rowless } from "../state/query.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { count, decimal, percent } from "../ui/format";

  let { onclose }: { onclose: () => void } = $props();

  const PAGE = 200;
  const history = query(() => api.GET("/api/history"), { renumber: rowless, eager: true });
  const steps = $derived(folded(history.current ?? []).reverse());
  const present = $derived(steps.find((step) => !step.undone));
  const scored = $derived(steps.some((step) => step.effect?.accuracy != null));
  const tests = query(() => api.GET("/api/audits/steps"), { renumber: rowless });
  const tested = $derived(new Map(tests.current?.map(({ step, to_now }) => [step, to_now])));
  let listed = $state(PAGE);

  /** An audit's questions are answered one by one, and the last of a run stands for them all. */
  function folded(edits: Edit[]): Edit[] {
    const lines: Edit[] = [];
    let run = 0;
    for (const step of edits) {
      const auditing = step.kinds.join() === "question";
      const alike = lines.at(-1)?.undone === step.undone && lines.at(-1)?.author === step.author;
      run = auditing ? (alike ? run : 0) + 1 : 0;
      if (run < 2) lines.push(step);
      else lines[lines.length - 1] = { ...step, summary: `${count(run)} steps of an audit` };
    }
    return lines;
  }

  const clock = new Intl.DateTimeFormat(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
  const figure = (value: number | null | undefined, write: (value: number) => string) =>
    value == null ? "–" : write(value);
  const points = (share: number) => `${share > 0 ? "+" : ""}${(100 * share).toFixed(1)}`;
  const isClear = ({ low, high }: Difference) => low > 0 || high < 0;
</script>

<Dialog title="History" width={tested.size ? 1160 : 940} {onclose}>
  <table>
    <thead>
      <tr>
        <th class="number">Step</th>
        <th>Edit</th>
        <th>By</th>
        <th>When</th>
        <th class="number" data-tip="Unlabelled samples whose predicted class this edit changed">
          Changed
        </th>
        <th class="number" data-tip="Labelled samples after the edit">Shots</th>
        <th
          class="number"
          data-tip="The mean gap between a sample’s two likeliest classes after the edit, from 0 to 1"
        >
          Confidence
        </th>
        {#if scored}
          <th
            class="number"
            data-tip="The share of unlabelled samples predicted right after the edit, by the ground truth"
          >
            Accuracy
          </th>
        {/if}
        {#if tested.size}
          <th class="number" data-tip="The share of the test set predicted right after the edit">
            Test set
          </th>
          <th
            class="number"
            data-tip="The points gained on the test set from then to now, with a paired 95% interval. Bold where the difference is clear"
          >
            Gain since
          </th>
        {/if}
        <th><span class="unseen">Restore</span></th>
      </tr>
    </thead>
    <tbody>
      {#each steps.slice(0, listed) as step (step.id)}
        {const { id, summary, author, time, undone, effect } = $derived(step)}
        <tr class={{ muted: undone }}>
          <td class="number muted">{id}</td>
          <td class="summary">{summary}{undone ? " (undone)" : ""}</td>
          <td class="author truncate" data-tip={author}>{author ?? "–"}</td>
          <td class="time muted">{clock.format(new Date(time))}</td>
          <td class="number">{figure(effect?.changed, count)}</td>
          <td class="number">{figure(effect?.shots, count)}</td>
          <td class="number">{figure(effect?.mean_confidence, decimal)}</td>
          {#if scored}<td class="number">
              {figure(effect?.accuracy, (share) => percent(share, 1))}
            </td>{/if}
          {#if tested.size}
            {const toNow = $derived(tested.get(id))}
            <td class="number">
              {figure(toNow && toNow.before.right / toNow.before.of, (share) => percent(share, 1))}
            </td>
            <td class="number">
              {#if toNow && step !== present}
                {const { estimate, low, high } = $derived(toNow.change)}
                <span class={{ clear: isClear(toNow.change) }}>{points(estimate)}</span>
                <span class="small muted">({points(low)} to {points(high)})</span>
              {/if}
            </td>
          {/if}
          <td class="number">
            {#if step === present}
              <strong class="small">Now</strong>
            {:else}
              <Button
                small
                tip="Return to how things stood after this edit"
                onclick={() => restore(id)}
              >
                Restore
              </Button>
            {/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if steps.length > listed}<Button onclick={() => (listed += PAGE)}>
      Show earlier edits
    </Button>{/if}
</Dialog>

<style>
  td {
    height: 35px;
  }
  .summary {
    width: 100%;
    overflow-wrap: anywhere;
  }
  .author {
    max-width: 120px;
  }
  .clear {
    font-weight: 600;
  }
  .time {
    white-space: nowrap;
  }
</style>

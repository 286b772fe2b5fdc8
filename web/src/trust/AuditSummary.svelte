<!-- @component The test set's or last audit's accuracy, and whether it describes the model. -->
<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import type { Audit } from "../api/schema";
  import { count, percent, plural } from "../ui/format";
  import { headline } from "./headline";

  /** `pool` is the number of unlabelled samples now. */
  let { audit, pool }: { audit: Audit | undefined; pool: number } = $props();
</script>

<div class="stack">
  {#if audit}
    {const { right, of } = $derived(audit.accuracy)}
    {const { value, low, high } = $derived(headline(audit))}
    {const { moved, f1, test_set, new_groups, left_out } = $derived(audit)}
    <p>
      <strong class={{ muted: moved !== 0 }}>
        {percent(value)}
        {f1 ? "micro-F1" : moved === 0 ? "right" : "were right"}
      </strong>
      <span
        data-tip="A 95% interval: {f1
          ? 'about 19 audits in 20'
          : '19 audits in 20, or more,'} give one that holds the truth"
      >
        and very likely between {percent(low)} and {percent(high)}
      </span>
    </p>
    <p class="muted">
      {count(right)} of {plural(of, "prediction")}{test_set
        ? " for the test set, as they are now"
        : `, drawn at random from ${count(audit.pool)}${audit.top_up ? " that joined the pool after earlier audits" : ""}, when the project had ${plural(audit.shots, "shot")}`}{f1
        ? ", had every class right"
        : ""}.
      {#if f1}Micro-F1 joins precision and recall over all classes. Class by class, F1 averages {percent(
          f1.macro,
        )}.{/if}
      {#if test_set}
        It never teaches, and the history compares every later edit on it.
        {#if left_out}{plural(left_out, "near-duplicate")} of shots in it did not count.{/if}
      {:else if moved === 0 && !new_groups && !audit.top_up}
        No prediction has changed since. If {percent(low)} is enough for your purpose, you can stop.
      {/if}
    </p>
    {#if new_groups?.of}
      <p data-tip="Samples that share a group with a shot are easier than those of a new group">
        <b>In new groups, expect {percent(new_groups.right / new_groups.of)} right</b>, and very
        likely between {percent(new_groups.low)} and {percent(new_groups.high)}.
        <span class="muted">
          That is of the {plural(new_groups.of, "sample")} in groups without a shot.
        </span>
      </p>
    {:else if new_groups}
      <p>Each of them shares a group with a shot, so new groups may do far worse.</p>
    {/if}
    {#if audit.other_samples}
      <p class="stale" role="note">
        <TriangleAlert size={15} color="var(--warning)" aria-hidden="true" />
        <span>
          <b>It holds too few of the later samples.</b>
          Add {audit.missing ? plural(audit.missing, "answer") : "answers"} to the test set. Samples that
          joined the pool after it began are drawn first.
        </span>
      </p>
    {/if}
    {#if moved !== 0}
      <p class="stale" role="note">
        <TriangleAlert size={15} color="var(--warning)" aria-hidden="true" />
        <span>
          <b>Out of date.</b>
          {#if moved === null}
            The project has changed since this audit began, and how far the predictions have moved
            cannot be told.
          {:else}
            {count(moved)} of {plural(pool, "prediction")} changed after this audit began{f1
              ? ""
              : `, which can move the accuracy by up to ${plural(Math.ceil((100 * moved) / pool), "point")}`}.
          {/if}
          Audit again to measure them as they are.
        </span>
      </p>
    {/if}
  {:else}
    <p><strong>Not measured yet</strong></p>
    <p class="muted">
      Confidence is the model’s own opinion, and suggested samples are harder than most, so neither
      tells its accuracy. An audit does: you label a random sample without seeing the predictions.
      No label is wasted, as each becomes a shot once it has been scored. Or keep the answers as a
      test set, which scores every later edit.
    </p>
  {/if}
</div>

<style>
  strong {
    margin-right: 4px;
    font-size: var(--title);
  }
  p {
    max-width: 52em;
  }
  .stale {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 8px;
    padding: 8px 10px;
    border-radius: var(--radius);
    background: var(--sunken);
  }
  .stale > :global(svg) {
    margin-top: 2px;
  }
</style>

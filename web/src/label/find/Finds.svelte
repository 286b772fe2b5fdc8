<!-- @component How a search is going: the finds against the labels spent, and how many remain. -->
<script lang="ts">
  import { api } from "../../api/client";
  import type { FindProgress } from "../../api/schema";
  import { editRowless } from "../../state/edits";
  import { useShortcuts } from "../../state/shortcuts.svelte";
  import Button from "../../ui/Button.svelte";
  import { count, plural } from "../../ui/format";
  import FindsPlot from "./FindsPlot.svelte";

  let { progress }: { progress: FindProgress } = $props();

  const SAMPLE = 100;
  const { name, finds, answered, near_duplicates, unanswered, waiting, remaining } =
    $derived(progress);
  const n = $derived(Math.min(SAMPLE, unanswered));

  function drawOrStop() {
    const body = { name, n };
    const path = waiting ? "/api/find-more/stop-drawing" : "/api/find-more/draw";
    if (n) void editRowless(() => api.POST(path, { body }), { teaches: false });
  }

  useShortcuts("Finding more", [
    { keys: ["R"], label: "Draw a random sample, or stop it", run: drawOrStop },
  ]);
</script>

<section class="panel" aria-label="Finds">
  <div class="toolbar">
    <h2 class="grow">Found {count(finds.length)}</h2>
    <span class="spent muted" data-tip="Every yes and no, and every label that says as much">
      in {plural(answered, "label")}
    </span>
  </div>
  <div class="body stack">
    <FindsPlot {progress} />
    {#if near_duplicates}
      <p class="small muted">
        Not counting {plural(near_duplicates, "near-duplicate")} of these. The Trust tab labels them together.
      </p>
    {/if}
    {#if !unanswered}
      <p><strong>None remain</strong></p>
    {:else if remaining}
      <p
        data-tip="A 95% interval, from {count(
          remaining.sampled,
        )} answers at random. It holds however often you look."
      >
        <strong>{count(remaining.low)} to {count(remaining.high)} more</strong> are very likely
        among the {count(unanswered)} unanswered. The best guess is {count(remaining.estimate)}.
      </p>
    {:else}
      <p class="muted">
        When the line goes flat, answer a random sample to learn how many are left among the {count(
          unanswered,
        )}.
      </p>
    {/if}
    {#if unanswered}
      <Button
        shortcut="R"
        tip={waiting ? "The answers so far still count" : "More answers give a narrower interval"}
        onclick={drawOrStop}
      >
        {waiting ? `Stop, with ${count(waiting)} to go` : `Answer ${count(n)} at random`}
      </Button>
    {/if}
  </div>
</section>

<style>
  section {
    flex: none;
  }
  .spent {
    padding-right: 4px;
  }
  .body {
    padding: 10px 12px 12px;
  }
</style>

<!-- @component Whether a steer helped, the weights that differ from 1, and what to turn down. -->
<script lang="ts">
  import Sparkles from "@lucide/svelte/icons/sparkles";
  import { untrack } from "svelte";
  import { api } from "../api/client";
  import { query, rowless } from "../state/query.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import Segmented from "../ui/Segmented.svelte";
  import AdviceDialog from "./AdviceDialog.svelte";
  import RealChange from "./RealChange.svelte";
  import ResetWeights from "./ResetWeights.svelte";
  import { getSheet } from "./sheet.svelte";
  import Verdict from "./Verdict.svelte";

  /** `alone` gives it a whole column, beside the attributes' words. */
  let { alone = false } = $props();

  const SPANS = [
    { value: "last", label: "Last", tip: "Judge the last change of weights, words or the table" },
    { value: "start", label: "All", tip: "Judge all the weights together, against weights of 1" },
  ] as const;

  const sheet = getSheet();
  const { weights } = sheet;
  let span = $state<"last" | "start">("last");
  let advising = $state(false);

  const steered = $derived(sheet.summary.weights.some((weight) => weight !== 1));
  const since = $derived(steered ? span : "last");
  // Judging may take long, so picking other classes does not start it again.
  const verdict = query(
    () => {
      const body = { since, focus: untrack(() => sheet.picked) };
      return api.POST("/api/attributes/verdict", { body });
    },
    { renumber: rowless },
  );
  const real = query(
    () => api.GET("/api/attributes/real-change", { params: { query: { since } } }),
    { renumber: rowless },
  );
</script>

<section class={["panel", { alone }]} aria-label="Did it help?">
  <div class="toolbar">
    <h2 class="grow">Did it help?</h2>
    {#if steered}<Segmented label="What to judge" options={SPANS} bind:value={span} />{/if}
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
  <div class="answer stack scroll" tabindex="0" role="status" aria-label="Verdict">
    {#if weights.retraining}
      <p class="row muted"><Busy label="Retraining" /> Retraining with the new weights</p>
    {:else if verdict.loading}
      <p class="row muted"><Busy label="Judging" /> Judging on held-out shots</p>
    {:else if verdict.error}
      <p class="muted">No verdict. {verdict.error}</p>
      <div><Button small onclick={verdict.refresh}>Try again</Button></div>
    {:else if verdict.current}
      <Verdict verdict={verdict.current} />
    {:else if alone}
      <p class="muted">
        Rewording an attribute, answering it and changing its weight are steers. Each is judged here
        on your shots. Without any, you see which predictions it moved.
      </p>
    {:else}
      <p class="muted">
        Click an attribute's name to lower its weight by 0.1, so that the model relies on it less.
        The paper found 0.5 to 0.7 best.
      </p>
      <p class="muted">Each steer is judged here, without any label of an unseen class.</p>
    {/if}
    {#if real.current && !real.loading && !real.error && !weights.retraining}
      <RealChange change={real.current} />
    {/if}
  </div>
  <div class="actions row">
    <Button
      icon={Sparkles}
      small
      tip="Look for attributes to turn down, where held-out classes show that it helps"
      onclick={() => (advising = true)}
    >
      Suggest weights
    </Button>
    <span class="grow"></span>
    <ResetWeights />
  </div>
</section>
{#if advising}<AdviceDialog onclose={() => (advising = false)} />{/if}

<style>
  section {
    flex: none;
    max-height: 52%;
  }
  .alone {
    max-height: none;
  }
  .answer {
    flex: 1 1 auto;
    min-height: 110px;
    padding: 10px 12px;
  }
  .actions {
    flex: none;
    padding: 6px 8px 6px 12px;
    border-top: 1px solid var(--border);
  }
</style>

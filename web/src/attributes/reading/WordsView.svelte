<!-- @component How each attribute is read in the samples. It needs no shot. -->
<script lang="ts">
  import { api } from "../../api/client";
  import { query, rowless } from "../../state/query.svelte";
  import Busy from "../../ui/Busy.svelte";
  import EmptyState from "../../ui/EmptyState.svelte";
  import { choices } from "../choices.svelte";
  import SteeringPanel from "../SteeringPanel.svelte";
  import ExamplesPanel from "./ExamplesPanel.svelte";
  import ReadingList from "./ReadingList.svelte";

  const readings = query(() => api.GET("/api/attributes/readings"), { renumber: rowless });
  const all = $derived(readings.current ?? []);
  const reading = $derived(all.find(({ name }) => name === choices.read) ?? all.at(0));

  // The answer that first makes a model possible must not take this view away.
  choices.mode = "words";
</script>

<ReadingList readings={all} chosen={reading?.name} />
{#if reading}
  {#key reading.name}<ExamplesPanel {reading} />{/key}
{:else}
  <section class="panel">
    <EmptyState title={readings.error ?? ""}>
      {#if !readings.error}<Busy />{/if}
    </EmptyState>
  </section>
{/if}
<SteeringPanel alone />

<!-- @component Offers the present predictions, once they differ from what a list's cards show. -->
<script lang="ts">
  import History from "@lucide/svelte/icons/history";
  import Button from "../ui/Button.svelte";
  import { count, plural } from "../ui/format";
  import type { ShownPredictions } from "./shown.svelte";

  let { shown, rows }: { shown: ShownPredictions; rows: number[] } = $props();

  const n = $derived(shown.outdated(rows).length);
</script>

{#if n}
  <Button
    icon={History}
    small
    kind="quiet"
    aria-label="Update {plural(n, 'card')}"
    tip="Cards keep the class that they showed. The model now predicts another for {count(
      n,
    )} of them: click to show that."
    onclick={shown.forget}
  >
    {count(n)}
  </Button>
{/if}

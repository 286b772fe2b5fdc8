<!-- @component Attributes to turn down, offered only with evidence that it helps. -->
<script lang="ts">
  import { api } from "../api/client";
  import { query, rowless } from "../state/query.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { listed } from "../ui/format";
  import { getSheet } from "./sheet.svelte";
  import Verdict from "./Verdict.svelte";

  let { onclose }: { onclose: () => void } = $props();

  const sheet = getSheet();
  const advice = query(
    () => api.POST("/api/attributes/suggestion", { body: { focus: sheet.picked } }),
    { renumber: rowless },
  );
  const weights = $derived(new Map(Object.entries(advice.current?.weights ?? {})));

  function accept() {
    sheet.weights.set([...weights.keys()], (_, name) => weights.get(name)!);
    onclose();
  }
</script>

<Dialog title="Suggested weights" {onclose}>
  {#if advice.loading}
    <p class="row muted"><Busy /> Trying weights on held-out classes</p>
  {:else if advice.error}
    <p>{advice.error}</p>
  {:else if advice.current}
    <p>
      The samples say little about these attributes. Turn them down to {[...weights.values()][0]}:
      <strong>{listed([...weights.keys()], 30)}</strong>.
    </p>
    <Verdict verdict={advice.current.verdict} />
  {:else}
    <p><strong>The evidence supports no steer.</strong></p>
    <p class="muted">
      Turning down the least reliable attributes does not measurably help on held-out classes, which
      is usual with a good table. A few shots of an unseen class are likely to help more.
    </p>
  {/if}
  {#snippet footer()}
    <Button onclick={onclose}>Close</Button>
    {#if weights.size}<Button kind="primary" onclick={accept}>Turn them down</Button>{/if}
  {/snippet}
</Dialog>

<!-- @component Many at once in a multi-label project: one class, answered for a screenful. -->
<script lang="ts" module>
  const ORDERS = [
    { value: true, label: "Likeliest first", tip: "Quick to confirm" },
    { value: false, label: "Least sure first", tip: "Teach the model more" },
  ];
  let likeliest = $state(true);
</script>

<script lang="ts">
  import { api } from "../api/client";
  import ClassChip from "../ui/ClassChip.svelte";
  import Segmented from "../ui/Segmented.svelte";
  import AnswerSheet from "./AnswerSheet.svelte";

  let { name }: { name: string } = $props();
</script>

<div class="toolbar">
  <span class="row grow">
    <strong class="row"><ClassChip {name} /></strong>
    <span class="muted truncate">Ticked is yes, the rest no. Other classes stay as they are.</span>
  </span>
  <Segmented label="Order" options={ORDERS} bind:value={likeliest} />
</div>
<AnswerSheet
  {name}
  request={(n) => api.POST("/api/answers/queue", { body: { name, n, likeliest } })}
  likely={({ predicted }) => predicted.includes(name)}
/>

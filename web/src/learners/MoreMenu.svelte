<!-- @component What applies to all the learners, or all the classes, at once. -->
<script lang="ts">
  import Ellipsis from "@lucide/svelte/icons/ellipsis";
  import { api } from "../api/client";
  import type { LearnerMatrix } from "../api/schema";
  import { edit } from "../state/edits";
  import Menu from "../ui/Menu.svelte";
  import MenuItem from "../ui/MenuItem.svelte";
  import { asFitted, arrange, resetWeight, switchLearners } from "./actions.svelte";

  let { matrix }: { matrix: LearnerMatrix } = $props();

  const learners = $derived(matrix.learners.map(asFitted));
  const off = $derived(learners.filter(({ on }) => !on).map(({ name }) => name));
  const axes = $derived([
    ["learners", matrix.learner_clusters, "By how alike their predictions are now."],
    ["classes", matrix.class_clusters, "By how alike their shots and names are now."],
  ] as const);
</script>

<Menu icon={Ellipsis} tip="More for all learners and classes">
  <MenuItem disabled={!off.length} onclick={() => switchLearners(off, true)}>
    Switch every learner on
  </MenuItem>
  <MenuItem disabled={learners.every(({ weight }) => weight === 1)} onclick={() => resetWeight()}>
    Reset every weight
  </MenuItem>
  {#each axes as [axis, clusters, note] (axis)}
    {const several = $derived(clusters.filter(({ members }) => members.length > 1))}
    <hr />
    {#each [true, false] as expanded (expanded)}
      {const changed = $derived(several.filter((cluster) => cluster.expanded !== expanded))}
      <MenuItem
        disabled={!changed.length}
        onclick={() => arrange(axis, ...changed.map((cluster) => ({ ...cluster, expanded })))}
      >
        {expanded ? "Expand" : "Collapse"} all {axis}
      </MenuItem>
    {/each}
    <MenuItem
      {note}
      onclick={() =>
        edit(() => api.POST("/api/learners/regroup", { body: { axis } }), { teaches: false })}
    >
      Regroup the {axis}
    </MenuItem>
  {/each}
</Menu>

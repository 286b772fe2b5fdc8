<!-- @component What a steer that cannot be judged did to the predictions for the pool. -->
<script lang="ts">
  import { sum } from "d3-array";
  import type { ClassCount, Movement } from "../api/schema";
  import { project } from "../state/project.svelte";
  import { count, listed, plural } from "../ui/format";

  let { moved }: { moved: Movement[] } = $props();

  const LISTED = 3;
  const named = (classes: ClassCount[]) =>
    classes.map((c) => `${project.spoken(c.name)} ${count(c.samples)}`);
</script>

{#snippet side(verb: string, word: string, classes: ClassCount[])}
  <dt class="muted">{verb} {count(sum(classes, (c) => c.samples))}</dt>
  <dd class="truncate" data-tip={listed(named(classes), 12) || undefined}>
    {#if classes.length}{word} {named(classes).slice(0, 6).join(", ")}{/if}
  </dd>
{/snippet}

{#each moved.slice(0, LISTED) as { name, before, after, attracted, lost } (name)}
  <div class="small">
    <p>
      <strong>{project.spoken(name)}</strong> is predicted for {plural(after, "sample")} (was
      {count(before)}).
    </p>
    <dl>
      {@render side("Attracts", "from", attracted)}
      {@render side("Loses", "to", lost)}
    </dl>
  </div>
{/each}

<style>
  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 1px 8px;
  }
</style>

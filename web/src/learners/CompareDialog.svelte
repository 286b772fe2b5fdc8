<!-- @component Two learners side by side: how often they disagree, by class (Fig. 5). -->
<script lang="ts">
  import { max, sort } from "d3-array";
  import { untrack } from "svelte";
  import { api } from "../api/client";
  import type { LearnerMatrix } from "../api/schema";
  import { query, rowless } from "../state/query.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { count, percent, plural } from "../ui/format";
  import { describe, selectBar, view } from "./actions.svelte";
  import { length, PARTS, total, type Part, type Stack } from "./lanes";
  import PairGrid from "./PairGrid.svelte";
  import PartMark from "./PartMark.svelte";
  import StackedBar from "./StackedBar.svelte";

  let { matrix }: { matrix: LearnerMatrix } = $props();

  const names = $derived(matrix.learners.map(({ name }) => name));
  const ordered = $derived(matrix.learner_clusters.flatMap(({ members }) => members));
  let pair = $state(
    untrack(() => [...new Set([view.comparing || ordered[0], ...ordered])].slice(0, 2)),
  );

  const differences = query(() => api.GET("/api/learners/disagreements"), { renumber: rowless });
  const compared = query(
    () =>
      api.GET("/api/learners/compare", { params: { query: { first: pair[0], second: pair[1] } } }),
    { renumber: rowless },
  );
  const classes = $derived.by(() => {
    const found = compared.current;
    if (!found) return [];
    const all = matrix.classes.map(({ name, colour }, c) => {
      const of = (counts: number[]) => [{ colour, count: counts[c] ?? 0, selected: 0 }];
      const stack: Stack = {
        learner_only: of(found.first_only),
        both: of(found.both),
        ensemble_only: of(found.second_only),
      };
      return { name, stack };
    });
    return sort(all, ({ stack }) => total(stack.both) - length(stack));
  });
  const scale = $derived(max(classes, ({ stack }) => length(stack)) || 1);

  const close = () => (view.comparing = undefined);
  const barOf = (name: string, part: Part) => ({
    learners: [pair[0]],
    classes: [name],
    part,
    against: pair[1],
  });

  function pick(name: string, part: Part) {
    void selectBar(barOf(name, part));
    close();
  }
</script>

<Dialog title="Compare two learners" width={1040} onclose={close}>
  <div class="sides">
    <PairGrid
      {names}
      order={ordered.map((name) => names.indexOf(name))}
      differences={differences.current ?? []}
      bind:pair
    />
    <div class="pair stack">
      <div class="row">
        {#each ["First", "Second"] as which, i (which)}
          <label class="row grow small muted">
            {which}
            <select class="grow" bind:value={pair[i]}>
              {#each ordered as name (name)}<option disabled={name === pair[1 - i]}>
                  {name}
                </option>{/each}
            </select>
          </label>
        {/each}
      </div>
      <p role="status">
        {#if compared.error}
          {compared.error}
        {:else if compared.current}
          {const { different, samples } = $derived(compared.current)}
          They disagree on <strong>{count(different)}</strong> of {plural(samples, "sample")}
          ({percent(different / samples)}).
          <br /><span class="small muted">Click a bar or a count to select its samples.</span>
        {/if}
      </p>
      <div class="classes scroll">
        <table class="small">
          <thead>
            <tr>
              <th>Class</th>
              <th>Predicted by</th>
              {#each ["First only", "Both", "Second only"] as title, i (title)}
                <th class="number"><PartMark part={PARTS[i]} /><br />{title}</th>
              {/each}
            </tr>
          </thead>
          <tbody>
            {#each classes as { name, stack } (name)}
              <tr>
                <td><ClassChip {name} /></td>
                <td><StackedBar {stack} {scale} onpick={(part) => pick(name, part)} /></td>
                {#each PARTS as part (part)}
                  {const n = $derived(total(stack[part]))}
                  <td class="number">
                    <button
                      disabled={!n}
                      class={{ muted: !n }}
                      aria-label="{count(n)} {describe(barOf(name, part))}"
                      onclick={() => pick(name, part)}
                    >
                      {count(n)}
                    </button>
                  </td>
                {/each}
              </tr>
            {/each}
          </tbody>
        </table>
      </div>
    </div>
  </div>
</Dialog>

<style>
  .sides {
    display: flex;
    flex-wrap: wrap;
    gap: 16px 28px;
  }
  .pair {
    flex: 1 0 420px;
  }
  select {
    color: var(--text);
    font-size: var(--body);
  }
  .classes {
    max-height: min(58vh, 560px);
  }
  table {
    table-layout: fixed;
  }
  thead {
    position: sticky;
    top: 0;
    background: var(--panel);
    vertical-align: bottom;
  }
  th.number {
    width: 78px;
  }
  th,
  td {
    padding: 3px 4px;
  }
  td button {
    width: 100%;
  }
  td button:hover:enabled {
    text-decoration: underline;
  }
</style>

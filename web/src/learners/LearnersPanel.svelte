<!-- @component The Learners view: which learners agree with the ensemble, and the means to tune them. -->
<script lang="ts">
  import Columns from "@lucide/svelte/icons/columns-2";
  import Eye from "@lucide/svelte/icons/eye";
  import Layers from "@lucide/svelte/icons/layers";
  import Plus from "@lucide/svelte/icons/plus";
  import { api } from "../api/client";
  import { navigation, whenAsked } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import { selection } from "../state/selection.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, listed } from "../ui/format";
  import SaveMenu from "../ui/SaveMenu.svelte";
  import { arrange, view } from "./actions.svelte";
  import AddDialog from "./AddDialog.svelte";
  import CompareDialog from "./CompareDialog.svelte";
  import Guide from "./Guide.svelte";
  import Inspector from "./Inspector.svelte";
  import { byBar, Counts, lanes, pooledBars } from "./lanes";
  import Matrix from "./Matrix.svelte";
  import MoreMenu from "./MoreMenu.svelte";
  import SuggestDialog from "./SuggestDialog.svelte";

  let dialog = $state<"suggest" | "add">();
  let shown = $state<HTMLElement>();

  const loaded = query(() => api.GET("/api/learners"), { renumber: rowless });
  const selected = query(
    () =>
      selection.rows.length > 0 &&
      api.POST("/api/learners/tally", { body: { rows: selection.rows } }),
    { renumber: rowless },
  );
  const matrix = $derived(loaded.current);
  const rows = $derived(matrix ? lanes(matrix.learner_clusters, matrix.learners) : []);
  const columns = $derived(matrix ? lanes(matrix.class_clusters, matrix.classes) : []);
  const pooled = query(
    () => {
      const bars = pooledBars(rows, columns, view.opened);
      if (!bars.length) return;
      const answer = api.POST("/api/learners/count", { body: { bars, rows: selection.rows } });
      return answer.then(({ data, response }) => ({ data: byBar(bars, data!), response }));
    },
    { renumber: rowless },
  );
  const counts = $derived(matrix && new Counts(matrix, selected.current, pooled.current));
  const several = $derived((matrix?.learners.length ?? 0) > 1);
  const predicts = $derived(matrix?.classes.some(({ predicted }) => predicted));
  const offer = $derived(matrix?.shots_changed && several && predicts);
  const hidden = $derived(
    (["learners", "classes"] as const).flatMap((axis) =>
      (matrix?.[axis === "learners" ? "learner_clusters" : "class_clusters"] ?? [])
        .filter((cluster) => cluster.hidden)
        .map((cluster) => ({ axis, cluster })),
    ),
  );

  // An undo can take away the learner in focus.
  $effect(() => {
    if (matrix?.learners.every(({ name }) => name !== selection.learner))
      selection.learner = undefined;
  });

  const suggest = () => (dialog = "suggest");
  const close = () => (dialog = undefined);
  whenAsked("recommend_learners", suggest);
  useShortcuts("Learners", [
    { keys: ["R"], label: "Suggest learners", run: suggest },
    { keys: ["ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"], label: "Move through the matrix" },
    { keys: ["Enter"], label: "Open the cell, or press the control" },
  ]);
</script>

<section class="panel" aria-label="Learners" aria-busy={loaded.loading}>
  <div class="toolbar">
    <h2>Learners</h2>
    <span class="note grow truncate small muted">
      {#if offer}
        The shots changed
      {:else if matrix}
        {const { learners } = $derived(project.overview)}
        {learners.filter(({ on }) => on).length} of {learners.length} on
      {/if}
    </span>
    {#if loaded.loading}<Busy />{/if}
    <Button
      kind={offer && project.overview.method === "paper" ? "primary" : "plain"}
      tip={offer
        ? "The shots changed, so other learners may suit them now."
        : "See which learners suit the shots, before anything changes."}
      disabled={!several || !predicts}
      onclick={suggest}
    >
      Suggest learners
    </Button>
    <div class="icons row">
      <Button
        icon={Columns}
        tip="Compare two learners"
        disabled={!several || !predicts}
        onclick={() => (view.comparing = "")}
      />
      <Button icon={Plus} tip="Add learners" onclick={() => (dialog = "add")} />
      <SaveMenu view={shown} name="learners" />
      {#if matrix}<MoreMenu {matrix} />{/if}
      <Guide />
    </div>
  </div>

  {#if loaded.error && !matrix}
    <EmptyState title="The learners cannot be shown">
      {loaded.error}
      {#snippet actions()}<Button onclick={loaded.refresh}>Try again</Button>{/snippet}
    </EmptyState>
  {:else if counts}
    {const { tally } = $derived(counts.matrix)}
    <div class={["shown grow", { selecting: selected.current }]} bind:this={shown}>
      <Matrix {counts} {rows} columns={predicts ? columns : []} />
      {#if !tally.samples}
        <EmptyState icon={Layers} title="Every sample has a label">
          Learners are compared on unlabelled samples, and none is left.
        </EmptyState>
      {:else if !predicts}
        <EmptyState icon={Layers} title="Nothing to compare yet">
          Learners predict from shots. Label a sample or two of each class, and this view shows
          where they agree.
          {#snippet actions()}<Button kind="primary" onclick={() => navigation.ask("label")}>
              Label samples
            </Button>{/snippet}
        </EmptyState>
      {:else if !several}
        <EmptyState icon={Layers} title="This learner is the whole ensemble">
          Add others to see where they disagree, and to combine them.
          {#snippet actions()}<Button onclick={() => (dialog = "add")}>
              Add a learner
            </Button>{/snippet}
        </EmptyState>
      {/if}
      {#if hidden.length}
        <div class="aside row small muted scroll" role="group" aria-label="Hidden clusters">
          Hidden
          {#each hidden as { axis, cluster } (axis + cluster.members[0])}
            <Button
              icon={Eye}
              small
              tip="Show {listed(cluster.members, 12)} again"
              onclick={() => arrange(axis, { ...cluster, hidden: false })}
            >
              <span class="members truncate">{listed(cluster.members, 2)}</span>
            </Button>
          {/each}
        </div>
      {/if}
      {#if !tally.exact}
        <p class="aside small muted">
          The rows are estimated from a random part of the {count(tally.samples)} samples. A click still
          selects exactly.
        </p>
      {/if}
      {#if predicts}<Inspector {counts} {rows} {columns} />{/if}
    </div>
  {/if}
</section>

{#if dialog === "suggest"}<SuggestDialog onclose={close} />{/if}
{#if dialog === "add"}<AddDialog onclose={close} />{/if}
{#if view.comparing !== undefined && matrix && several}<CompareDialog {matrix} />{/if}

<style>
  .note {
    padding-top: 2px;
  }
  .icons {
    gap: 0;
  }
  .shown {
    position: relative;
    display: flex;
    flex-direction: column;
  }
  .selecting :global(path.pale) {
    fill-opacity: 0.3;
  }
  .aside {
    flex: none;
    flex-wrap: wrap;
    max-height: 64px;
    padding: 4px 12px;
    border-top: 1px solid var(--border);
  }
  .members {
    max-width: 150px;
  }
</style>

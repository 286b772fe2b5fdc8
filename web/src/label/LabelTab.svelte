<script lang="ts" module>
  let many = $state(false);
  /** The class under review. */
  let picked = $state<string>();
</script>

<script lang="ts">
  import Upload from "@lucide/svelte/icons/upload";
  import { api } from "../api/client";
  import type { ClassSummary } from "../api/schema";
  import { editRowless } from "../state/edits";
  import { whenAsked } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Button from "../ui/Button.svelte";
  import ClassList from "../ui/ClassList.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import Segmented from "../ui/Segmented.svelte";
  import ImportDialog from "./ImportDialog.svelte";
  import ManyAtOnce from "./ManyAtOnce.svelte";
  import OneByOne from "./OneByOne.svelte";

  const MODES = [
    { value: false, label: "One by one", tip: "The samples that would teach the model most" },
    { value: true, label: "Many at once", tip: "Confirm a screenful of one class’s predictions" },
  ];
  const { passed_over, unsure, unsure_below, mean_confidence } = $derived(project.overview);
  let importing = $state(false);
  let queue = $state<OneByOne>();
  const place = $derived(Math.max(0, project.classNumber(project.presentName(picked) ?? "")));
  const { name, id } = $derived<Partial<ClassSummary>>(project.classes.at(place) ?? {});

  function turn(by: number) {
    picked = project.classes.at((place + by) % project.classes.length)?.name;
  }

  whenAsked("label", () => (many = false));
  useShortcuts("Label tab", [
    { keys: ["G"], label: "One by one, or many at once", run: () => (many = !many) },
  ]);
</script>

<div class="tab">
  <section class="panel" aria-label="Labelling">
    <div class="toolbar">
      <Segmented label="How to label" options={MODES} bind:value={many} />
      <Button icon={Upload} kind="quiet" onclick={() => (importing = true)}>Import labels</Button>
      <span class="grow"></span>
      {#if passed_over}
        <Button
          kind="quiet"
          onclick={() => editRowless(() => api.POST("/api/unskip"), { teaches: false })}
        >
          Bring back {count(passed_over)} skipped
        </Button>
      {/if}
      {#if mean_confidence !== null && project.discerning}
        <span
          class="aside muted"
          data-tip="Unlabelled samples whose two likeliest classes differ in probability by less than {unsure_below}"
        >
          Unsure of {plural(unsure, "sample")}
        </span>
      {/if}
    </div>
    {#if !many}
      <OneByOne bind:this={queue} />
    {:else if name !== undefined}
      {#key id}<ManyAtOnce {name} onturn={turn} />{/key}
    {:else}
      <EmptyState title="No predictions to confirm yet">
        Label a few samples one by one first.
        {#snippet actions()}<Button onclick={() => (many = false)}>
            Label one by one
          </Button>{/snippet}
      </EmptyState>
    {/if}
  </section>
  <div class="panel">
    <div class="toolbar">
      <h2 class="grow">Classes</h2>
      <span class="aside small muted">Click one to {many ? "review it" : "give it"}</span>
    </div>
    <ClassList
      active={many ? name : undefined}
      onpick={(name) => (many ? (picked = name) : queue?.give(name))}
    />
  </div>
</div>
{#if importing}<ImportDialog onclose={() => (importing = false)} />{/if}

<style>
  .tab {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr) clamp(240px, 22%, 380px);
    gap: 8px;
  }
  .aside {
    padding-right: 4px;
  }
</style>

<script lang="ts" module>
  let mode = $state<"one" | "many" | "find">("one");
  /** The class under review, or being sought. */
  let picked = $state<string>();
</script>

<script lang="ts">
  import Upload from "@lucide/svelte/icons/upload";
  import { api } from "../api/client";
  import type { ClassSummary } from "../api/schema";
  import { editRowless } from "../state/edits";
  import { whenAsked } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import Button from "../ui/Button.svelte";
  import ClassList from "../ui/ClassList.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import Segmented from "../ui/Segmented.svelte";
  import AnswerMany from "./AnswerMany.svelte";
  import FindMore from "./find/FindMore.svelte";
  import Finds from "./find/Finds.svelte";
  import ImportDialog from "./ImportDialog.svelte";
  import ManyAtOnce from "./ManyAtOnce.svelte";
  import OneByOne from "./OneByOne.svelte";
  import SeveralLabels from "./SeveralLabels.svelte";

  const MODES = [
    { value: "one", label: "One by one", tip: "The samples that would teach the model most" },
    { value: "many", label: "Many at once", tip: "Confirm a screenful of one class’s predictions" },
    { value: "find", label: "Find more", tip: "Track down the members of a rare class" },
  ] as const;
  const { passed_over, unsure, unsure_below, mean_confidence, multilabel } = $derived(
    project.overview,
  );
  let importing = $state(false);
  let queue = $state<OneByOne>();
  const place = $derived(Math.max(0, project.classNumber(project.presentName(picked) ?? "")));
  const { name, id } = $derived<Partial<ClassSummary>>(project.classes.at(place) ?? {});

  const search = query(
    () =>
      mode === "find" &&
      name !== undefined &&
      api.POST("/api/find-more/progress", { body: { name } }),
    { renumber: rowless, eager: true },
  );
  const progress = $derived(search.current?.name === name ? search.current : undefined);
  const toggle = (other: typeof mode) => (mode = mode === other ? "one" : other);

  function turn(by: number) {
    picked = project.classes.at((place + by) % project.classes.length)?.name;
  }

  whenAsked("label", () => (mode = "one"));
  useShortcuts("Label tab", [
    { keys: ["G"], label: "One by one, or many at once", run: () => toggle("many") },
    { keys: ["M"], label: "Find more of a class", run: () => toggle("find") },
    {
      keys: ["P", "N"],
      label: "Previous or next class to confirm or find",
      applies: () => mode !== "one",
      run: (key) => turn(key === "N" ? 1 : -1),
    },
  ]);
</script>

<div class="tab">
  <section class="panel" aria-label="Labelling">
    <div class="toolbar">
      <Segmented label="How to label" options={MODES} bind:value={mode} />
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
          data-tip={multilabel
            ? "Unlabelled samples with a class that is near its threshold"
            : `Unlabelled samples whose two likeliest classes differ in probability by less than ${unsure_below}`}
        >
          Unsure of {plural(unsure, "sample")}
        </span>
      {/if}
    </div>
    {#if mode === "one"}
      <OneByOne bind:this={queue} />
    {:else if mode === "find"}
      <FindMore {name} {progress} onpick={(name) => (picked = name)} />
    {:else if name !== undefined && multilabel}
      {#key id}<AnswerMany {name} />{/key}
    {:else if name !== undefined}
      {#key id}<ManyAtOnce {name} onturn={turn} />{/key}
    {:else}
      <EmptyState title="No predictions to confirm yet">
        Label a few samples one by one first.
        {#snippet actions()}<Button onclick={() => (mode = "one")}>
            Label one by one
          </Button>{/snippet}
      </EmptyState>
    {/if}
  </section>
  <div class="stack">
    {#if progress}<Finds {progress} />{/if}
    <div class="panel grow">
      <div class="toolbar">
        <h2 class="grow">Classes</h2>
        <span class="aside small muted">
          Click one to {{ one: multilabel ? "tick" : "give", many: "review", find: "find" }[mode]} it
        </span>
        {#if !multilabel}<SeveralLabels />{/if}
      </div>
      <ClassList
        active={mode === "one" ? undefined : name}
        onpick={(name) => (mode === "one" ? queue?.give(name) : (picked = name))}
      />
    </div>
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

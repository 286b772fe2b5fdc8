<!-- @component The frame around the views. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { api } from "../api/client";
  import AttributesTab from "../attributes/AttributesTab.svelte";
  import { author } from "../colleagues/author.svelte";
  import { consent } from "../colleagues/consent.svelte";
  import ConsentDialog from "../colleagues/ConsentDialog.svelte";
  import { keepHandOut } from "../colleagues/handOuts.svelte";
  import LabelTab from "../label/LabelTab.svelte";
  import SampleDetail from "../samples/SampleDetail.svelte";
  import { bulk } from "../state/bulk.svelte";
  import { viewClass } from "../state/edits";
  import { navigation, TABS } from "../state/navigation.svelte";
  import { project, whenRenumbered } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { selection } from "../state/selection.svelte";
  import TrustTab from "../trust/TrustTab.svelte";
  import Button from "../ui/Button.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import ClassBar from "./ClassBar.svelte";
  import OverwriteDialog from "./OverwriteDialog.svelte";
  import SamplesTab from "./SamplesTab.svelte";
  import SourceChanges from "./SourceChanges.svelte";
  import StatusBar from "./StatusBar.svelte";
  import TopBar from "./TopBar.svelte";

  const VIEWS = {
    samples: SamplesTab,
    attributes: AttributesTab,
    label: LabelTab,
    trust: TrustTab,
  };

  navigation.go(navigation.tab ?? (project.overview.shots ? "samples" : "label"));
  whenRenumbered((move) => {
    if (navigation.sample !== undefined) navigation.sample = move(navigation.sample);
  });
  const tab = $derived(navigation.tab!);
  const View = $derived(VIEWS[tab]);

  // The Samples tab shows a multi-label project as two classes: one of its own, and the rest.
  const { multilabel, classes } = $derived(project.whole);
  const shown = $derived(
    multilabel && tab === "samples"
      ? (classes.find(({ id }) => id === navigation.shownClass) ?? classes.at(0))?.id
      : undefined,
  );
  let asked: number | undefined;
  $effect(() => {
    if (asked !== shown) untrack(() => void viewClass((asked = shown)));
  });

  keepHandOut();

  // Python reads the selection from the server.
  query(() => api.PUT("/api/selection", { body: { rows: selection.rows } }), {
    everyRevision: false,
  });
</script>

<svelte:head><title>{project.overview.name} · Anyshot</title></svelte:head>

<TopBar />
<SourceChanges />
{#if shown !== undefined}<ClassBar id={shown} />{/if}
<main class="grow" aria-label={TABS[tab]} aria-busy={shown !== project.viewed}>
  {#key `${tab} ${shown} ${multilabel} ${author.given}`}
    <svelte:boundary onerror={(error) => console.error(error)}>
      {#if multilabel && tab === "attributes"}
        <section class="panel">
          <EmptyState title="Attributes need one label a sample">
            The attribute model picks one class for each sample, and this project allows several. To
            teach a class without shots, give it a description on the Label tab.
          </EmptyState>
        </section>
      {:else if multilabel && tab === "samples" && shown === undefined}
        <section class="panel">
          <EmptyState title="No class to show yet">
            This tab shows one class at a time. Name the first on the Label tab.
          </EmptyState>
        </section>
      {:else if shown === project.viewed}
        <View />
      {/if}
      {#snippet failed(error, reset)}
        <EmptyState title="This view could not be drawn">
          Your edits are saved. {error}
          {#snippet actions()}<Button onclick={reset}>Try again</Button>{/snippet}
        </EmptyState>
      {/snippet}
    </svelte:boundary>
  {/key}
</main>
<StatusBar />
{#if navigation.sample !== undefined && shown === project.viewed}
  <SampleDetail row={navigation.sample} />
{/if}
{#if bulk.asking}<OverwriteDialog />{/if}
{#key consent.asking}
  {#if consent.asking}<ConsentDialog />{/if}
{/key}

<style>
  main {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    padding: 0 8px;
  }
</style>

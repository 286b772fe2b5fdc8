<!-- @component Why the attribute model errs, and steering it (Sahoo and Berger, 2020). -->
<script lang="ts">
  import Busy from "../ui/Busy.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import BreakdownPanel from "./BreakdownPanel.svelte";
  import ClassPanel from "./ClassPanel.svelte";
  import ErrorsPanel from "./ErrorsPanel.svelte";
  import LookalikesPanel from "./LookalikesPanel.svelte";
  import ModeSwitch from "./ModeSwitch.svelte";
  import WordsView from "./reading/WordsView.svelte";
  import { setSheet, Sheet } from "./sheet.svelte";
  import SteeringPanel from "./SteeringPanel.svelte";
  import NoTable from "./table/NoTable.svelte";
  import TablePanel from "./table/TablePanel.svelte";

  const sheet = setSheet(new Sheet());
</script>

<div class="tab">
  {#if !sheet.ready}
    <section class="panel whole">
      <EmptyState title={sheet.error ?? ""}>
        {#if !sheet.error}<Busy />{/if}
      </EmptyState>
    </section>
  {:else if !sheet.summary.attributes.length}
    <section class="panel whole"><NoTable /></section>
  {:else if sheet.mode === "table"}
    <section class="panel whole" aria-label="Attribute table"><TablePanel /></section>
  {:else if sheet.mode === "words"}
    <WordsView />
  {:else}
    <div class="side">
      <div class="panel modes"><div class="toolbar"><ModeSwitch /></div></div>
      <ClassPanel /><LookalikesPanel />
    </div>
    <ErrorsPanel />
    <div class="side"><BreakdownPanel /><SteeringPanel /></div>
  {/if}
</div>

<style>
  .tab {
    --seen: #3f7fd6;
    --unseen: #dc4f45;
    --brushed: #ee8a1c;
    --picked: #59606c;
    --weight: #ee8a1c;
    display: grid;
    grid-template: minmax(0, 1fr) / 27% minmax(0, 1fr) clamp(280px, 22%, 400px);
    gap: 8px;
  }
  :global([data-theme="dark"]) .tab {
    --seen: #558fe6;
    --unseen: #e8645a;
    --picked: #c3c7cf;
  }
  .whole {
    grid-column: 1 / -1;
  }
  .modes {
    flex: none;
  }
  .modes .toolbar {
    border: 0;
  }
  .side {
    display: flex;
    flex-direction: column;
    gap: 8px;
    min-width: 0;
    min-height: 0;
  }
</style>

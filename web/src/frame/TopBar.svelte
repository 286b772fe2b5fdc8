<script lang="ts">
  import History from "@lucide/svelte/icons/history";
  import Keyboard from "@lucide/svelte/icons/keyboard";
  import Moon from "@lucide/svelte/icons/moon";
  import Redo from "@lucide/svelte/icons/redo-2";
  import Sun from "@lucide/svelte/icons/sun";
  import Undo from "@lucide/svelte/icons/undo-2";
  import { api } from "../api/client";
  import NameMenu from "../colleagues/NameMenu.svelte";
  import { editRowless, redo, undo } from "../state/edits";
  import { navigation, TABS, type Tab } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import { theme } from "../state/theme.svelte";
  import Button from "../ui/Button.svelte";
  import { count, plural } from "../ui/format";
  import Segmented from "../ui/Segmented.svelte";
  import Counts from "./Counts.svelte";
  import ExportMenu from "./ExportMenu.svelte";
  import HistoryDialog from "./HistoryDialog.svelte";
  import logo from "./logo.svg";
  import ShortcutsDialog from "./ShortcutsDialog.svelte";

  const METHODS = [
    { value: "auto", label: "Auto", tip: "Anyshot’s own method, usually the more accurate" },
    { value: "paper", label: "Paper", tip: "The methods as published, to compare with" },
  ] as const;
  const tabs = Object.keys(TABS) as Tab[];
  const overview = $derived(project.overview);
  const { conflicts } = $derived(project.whole);
  let dialog = $state<"history" | "shortcuts">();
  const onclose = () => (dialog = undefined);

  function turn(key: string) {
    const next = tabs.indexOf(navigation.tab!) + (key === "]" ? 1 : -1);
    navigation.go(tabs.at(next % tabs.length)!);
  }

  useShortcuts("Everywhere", [
    { keys: ["Ctrl+Z"], label: "Undo", run: undo },
    { keys: ["Ctrl+Shift+Z", "Ctrl+Y"], label: "Redo", run: redo },
    { keys: ["[", "]"], label: "Previous or next tab", run: turn },
    { keys: ["H"], label: "History", run: () => (dialog = "history") },
    { keys: ["?"], label: "List the shortcuts", run: () => (dialog = "shortcuts") },
  ]);
</script>

<header class="row">
  <img src={logo} alt="Anyshot" width="20" height="20" />
  <h1 class="truncate" data-tip={overview.source}>{overview.name}</h1>
  <nav class="row">
    {#each tabs as tab (tab)}
      <button
        aria-current={tab === navigation.tab ? "page" : undefined}
        onclick={() => navigation.go(tab)}
      >
        {TABS[tab]}
        {#if tab === "trust" && conflicts}
          <span class="badge small number" data-tip="{plural(conflicts, 'conflict')} to settle">
            {count(conflicts)}
          </span>
        {/if}
      </button>
    {/each}
  </nav>
  <div class="counts row grow"><Counts /></div>
  <Segmented
    label="Method"
    options={METHODS}
    bind:value={
      () => overview.method,
      (method) => editRowless(() => api.POST("/api/method", { body: { method } }))
    }
  />
  <div class="tools row">
    <Button
      icon={Undo}
      aria-label="Undo"
      data-repeats="fast"
      tip="Undo: {overview.undo ?? 'nothing yet'}"
      disabled={!overview.undo}
      onclick={undo}
    />
    <Button
      icon={Redo}
      aria-label="Redo"
      data-repeats="fast"
      tip="Redo: {overview.redo ?? 'nothing yet'}"
      disabled={!overview.redo}
      onclick={redo}
    />
    <Button icon={History} tip="History" onclick={() => (dialog = "history")} />
    <Button icon={Keyboard} tip="Keyboard shortcuts" onclick={() => (dialog = "shortcuts")} />
    <Button
      icon={theme.name === "dark" ? Sun : Moon}
      tip="Switch between light and dark"
      onclick={theme.toggle}
    />
  </div>
  <NameMenu />
  <ExportMenu />
</header>
{#if dialog === "history"}
  <HistoryDialog {onclose} />
{:else if dialog === "shortcuts"}
  <ShortcutsDialog {onclose} />
{/if}

<style>
  header {
    flex: none;
    gap: 8px;
    height: 46px;
    padding: 0 8px 0 14px;
  }
  h1 {
    max-width: 200px;
    font-size: var(--large);
  }
  nav {
    flex: none;
    gap: 2px;
    margin-left: 12px;
  }
  nav button {
    height: 30px;
    padding: 0 12px;
    border: 1px solid transparent;
    border-radius: var(--radius);
    color: var(--muted);
    font-weight: 500;
  }
  nav button:hover {
    color: var(--text);
  }
  nav [aria-current] {
    border-color: var(--border);
    background: var(--panel);
    color: var(--text);
  }
  .badge {
    padding: 0 5px;
    border-radius: 8px;
    background: var(--warning);
    color: var(--panel);
  }
  .counts {
    justify-content: flex-end;
  }
  .tools {
    flex: none;
    gap: 0;
  }
</style>

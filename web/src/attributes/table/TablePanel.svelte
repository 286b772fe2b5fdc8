<!-- @component The attribute table, to edit, import and export. -->
<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import Plus from "@lucide/svelte/icons/plus";
  import { api, FILE } from "../../api/client";
  import { save } from "../../state/downloads.svelte";
  import Button from "../../ui/Button.svelte";
  import Menu from "../../ui/Menu.svelte";
  import MenuItem from "../../ui/MenuItem.svelte";
  import { choices } from "../choices.svelte";
  import ModeSwitch from "../ModeSwitch.svelte";
  import Notes from "../Notes.svelte";
  import { matcher } from "../rows";
  import { getSheet } from "../sheet.svelte";
  import AddAttributesDialog from "./AddAttributesDialog.svelte";
  import DescribeDialog from "./DescribeDialog.svelte";
  import ImportButton from "./ImportButton.svelte";
  import TableGrid from "./TableGrid.svelte";

  const FORMATS = [
    ["csv", "CSV"],
    ["xlsx", "Excel"],
    ["parquet", "Parquet"],
  ] as const;

  const sheet = getSheet();
  const search = $state({ classes: "", attributes: "" });
  let dialog = $state<"class" | "attributes">();
  const close = () => (dialog = undefined);

  // The edit that first makes a model possible must not take the table away.
  choices.mode = "table";

  function saveTable(format: (typeof FORMATS)[number][0]) {
    const answer = api.GET("/api/export/attributes", { params: { query: { format } }, ...FILE });
    return save(answer, `attributes.${format}`);
  }
</script>

<div class="toolbar">
  <ModeSwitch />
  <h2>Attribute table</h2>
  <input
    type="search"
    aria-label="Find classes"
    placeholder="Find classes"
    bind:value={search.classes}
  />
  <input
    type="search"
    aria-label="Find attributes"
    placeholder="Find attributes"
    bind:value={search.attributes}
  />
  <span class="grow"></span>
  <Button icon={Plus} onclick={() => (dialog = "class")}>Describe a class</Button>
  <Button icon={Plus} onclick={() => (dialog = "attributes")}>Add attributes</Button>
  <ImportButton label="Replace" />
  <Menu icon={Download} label="Download">
    {#each FORMATS as [format, label] (format)}
      <MenuItem onclick={() => saveTable(format)}>{label}</MenuItem>
    {/each}
  </Menu>
</div>
<TableGrid
  classes={sheet.table.classes.filter(matcher(search.classes))}
  attributes={sheet.table.attributes.filter(matcher(search.attributes))}
/>
<Notes open />
{#if dialog === "class"}
  <DescribeDialog onclose={close} />
{:else if dialog}
  <AddAttributesDialog onclose={close} />
{/if}

<style>
  h2 {
    margin: 0 10px 0 6px;
  }
</style>

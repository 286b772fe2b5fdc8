<!-- @component Replaces the attribute table with a file. -->
<script lang="ts">
  import Upload from "@lucide/svelte/icons/upload";
  import { api, uploading } from "../../api/client";
  import { edit } from "../../state/edits";
  import FileInput from "../../ui/FileInput.svelte";
  import Menu from "../../ui/Menu.svelte";
  import MenuItem from "../../ui/MenuItem.svelte";
  import { choices } from "../choices.svelte";

  let { label, kind }: { label: string; kind?: "primary" } = $props();

  let picker: FileInput;
  let newClasses = true;

  function choose(adding: boolean) {
    newClasses = adding;
    picker.ask();
  }

  function upload(file: File) {
    const params = { query: { name: file.name, new_classes: newClasses } };
    // The table is shown first, with its notes on how the file was read.
    choices.mode = "table";
    void edit(() => api.POST("/api/uploads/attributes", { params, ...uploading(file) }));
  }
</script>

<Menu icon={Upload} {label} {kind} tip="CSV, TSV, Excel, Parquet or att_splits.mat">
  <MenuItem note="A row of no known class becomes an unseen class." onclick={() => choose(true)}>
    Use every row
  </MenuItem>
  <MenuItem note="The other rows are left out." onclick={() => choose(false)}>
    Use only the project's classes
  </MenuItem>
</Menu>
<FileInput bind:this={picker} onpick={upload} />

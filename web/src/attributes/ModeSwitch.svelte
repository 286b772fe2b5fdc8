<!-- @component Chooses among the tab's three views. -->
<script lang="ts">
  import Segmented from "../ui/Segmented.svelte";
  import { choices, type Mode } from "./choices.svelte";
  import { getSheet } from "./sheet.svelte";

  const sheet = getSheet();
  const options = $derived<{ value: Mode; label: string; tip: string; disabled?: boolean }[]>([
    {
      value: "errors",
      label: "Errors",
      tip: sheet.summary.obstacle ?? "The classes, and the attributes behind the model’s errors",
      disabled: sheet.summary.obstacle !== null,
    },
    {
      value: "words",
      label: "Words",
      tip: "See how each attribute is read, reword it or answer it",
    },
    { value: "table", label: "Table", tip: "Edit, import or export the table, or add a class" },
  ]);
</script>

<Segmented label="View" {options} bind:value={() => sheet.mode, (mode) => (choices.mode = mode)} />

<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import FileText from "@lucide/svelte/icons/file-text";
  import FolderTree from "@lucide/svelte/icons/folder-tree";
  import Images from "@lucide/svelte/icons/images";
  import Package from "@lucide/svelte/icons/package";
  import Server from "@lucide/svelte/icons/server";
  import Tags from "@lucide/svelte/icons/tags";
  import Users from "@lucide/svelte/icons/users-round";
  import { api, FILE } from "../api/client";
  import HandOutDialog from "../colleagues/HandOutDialog.svelte";
  import { save } from "../state/downloads.svelte";
  import { whenAsked } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import Button from "../ui/Button.svelte";
  import Menu from "../ui/Menu.svelte";
  import MenuItem from "../ui/MenuItem.svelte";

  const FORMATS = { csv: "CSV", xlsx: "Excel", parquet: "Parquet", jsonl: "JSON Lines" };
  type Format = keyof typeof FORMATS;

  const id = $props.id();
  let probabilities = $state(false);
  let handingOut = $state(false);
  let threshold = $state<HTMLInputElement>();
  let least = $state<number | null>(0);

  whenAsked("export", () => document.getElementById(id)!.click());

  function saveTable(format: Format) {
    if (!threshold!.reportValidity()) return;
    const params = { query: { format, probabilities, min_probability: least ?? 0 } };
    return save(api.GET("/api/export/predictions", { params, ...FILE }), `predictions.${format}`);
  }

  function saveFolder(format: "classifier" | "onnx" | "folders" | "fiftyone" | "label-studio") {
    const isClassifier = format === "classifier" || format === "onnx";
    const query = { format, min_probability: isClassifier ? 0 : (least ?? 0) };
    const answer = api.GET("/api/export/folder", { params: { query }, ...FILE });
    return save(answer, `${format}.zip`);
  }
</script>

<Menu {id} icon={Download} label="Export">
  <section class="stack">
    <div>
      <h2>Labels and predictions</h2>
      <p class="muted">A row for every sample, with its confidence and who labelled it.</p>
    </div>
    <div class="row">
      {#each Object.entries(FORMATS) as [format, name] (format)}
        <Button onclick={() => saveTable(format as Format)}>{name}</Button>
      {/each}
    </div>
    <label class="row">
      <input type="checkbox" bind:checked={probabilities} /> Add each class’s probability
    </label>
    <label
      class="row"
      data-tip="The model’s label is left blank where its class is less likely than this. At 0, every sample gets a label."
    >
      Leave blank below probability <input
        type="number"
        min="0"
        max="1"
        step="any"
        bind:this={threshold}
        bind:value={least}
      />
    </label>
  </section>
  {#if project.overview.has_images}
    <MenuItem
      icon={FolderTree}
      note="For torchvision and Hugging Face"
      onclick={() => saveFolder("folders")}
    >
      Class folders
    </MenuItem>
    <MenuItem
      icon={Images}
      note="Images, with labels and predictions as two fields"
      onclick={() => saveFolder("fiftyone")}
    >
      FiftyOne
    </MenuItem>
  {/if}
  {#if project.overview.has_images || project.overview.has_texts}
    <MenuItem
      icon={Tags}
      note="Tasks to review, with their labelling setup"
      onclick={() => saveFolder("label-studio")}
    >
      Label Studio
    </MenuItem>
  {/if}
  <MenuItem
    icon={Users}
    note="Samples to label in a spreadsheet or another tool"
    onclick={() => (handingOut = true)}
  >
    A hand-out for a colleague…
  </MenuItem>
  <hr />
  <MenuItem
    icon={Package}
    note="A folder for anyshot predict and anyshot.load_classifier, zipped"
    onclick={() => saveFolder("classifier")}
  >
    Classifier
  </MenuItem>
  {#if project.overview.has_images || project.overview.has_texts}
    <MenuItem
      icon={Server}
      note="The same with its models, to run without PyTorch. Up to gigabytes"
      onclick={() => saveFolder("onnx")}
    >
      ONNX
    </MenuItem>
  {/if}
  <MenuItem
    icon={FileText}
    note="One HTML file to show a colleague, or to print"
    onclick={() => save(api.GET("/api/export/report", FILE), "report.html")}
  >
    Report
  </MenuItem>
</Menu>
{#if handingOut}<HandOutDialog onclose={() => (handingOut = false)} />{/if}

<style>
  section {
    width: 340px;
    padding: 8px;
  }
  [type="number"] {
    width: 68px;
  }
</style>

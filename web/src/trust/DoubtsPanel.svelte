<!-- @component What deserves a second look. -->
<script lang="ts" module>
  const KINDS = [
    { value: "suspects", label: "Suspect shots", tip: "Labels that may be wrong" },
    { value: "strangers", label: "None of these", tip: "Samples that look like no class" },
    { value: "duplicates", label: "Near-duplicates", tip: "Bursts of photos and repeated texts" },
    { value: "conflicts", label: "Conflicts", tip: "Labels that people disagree on" },
  ] as const;
  let kind = $state<(typeof KINDS)[number]["value"]>("suspects");
</script>

<script lang="ts">
  import Conflicts from "../colleagues/Conflicts.svelte";
  import { project } from "../state/project.svelte";
  import { plural } from "../ui/format";
  import Segmented from "../ui/Segmented.svelte";
  import Duplicates from "./Duplicates.svelte";
  import Strangers from "./Strangers.svelte";
  import Suspects from "./Suspects.svelte";

  const View = $derived(
    { suspects: Suspects, strangers: Strangers, duplicates: Duplicates, conflicts: Conflicts }[
      kind
    ],
  );

  if (project.overview.conflicts) kind = "conflicts";
</script>

<section class="panel" aria-label="Doubts">
  <div class="toolbar">
    <h2 class="grow">Worth a second look</h2>
    <Segmented label="What to check" options={KINDS} bind:value={kind} />
  </div>
  {#if project.waiting && (kind === "strangers" || kind === "duplicates")}
    <p class="toolbar muted">
      This leaves out the {plural(project.waiting, "sample")} still to be encoded.
    </p>
  {/if}
  <View />
</section>

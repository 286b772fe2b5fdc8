<!-- @component Chooses the class of a multi-label project that the Samples tab shows. -->
<script lang="ts">
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import { percent } from "../ui/format";

  let { id }: { id: number } = $props();

  const { classes } = $derived(project.whole);
  const place = $derived(classes.findIndex((summary) => summary.id === id));

  function turn(key: string) {
    navigation.shownClass = classes.at((place + (key === "." ? 1 : -1)) % classes.length)!.id;
  }

  useShortcuts("Several labels", [
    { keys: [",", "."], label: "Show the previous or next class", run: turn },
  ]);
</script>

<div class="row">
  <label class="row">
    <strong>Class shown</strong>
    <select bind:value={() => id, (chosen) => (navigation.shownClass = chosen)}>
      {#each classes as { id, name } (id)}<option value={id}>{name}</option>{/each}
    </select>
  </label>
  <span class="muted truncate">
    against the rest, predicted above {percent(classes[place]?.threshold ?? 0)}. A label here
    answers this class alone. The learners’ weights hold for every class.
  </span>
</div>

<style>
  div {
    flex: none;
    padding: 0 12px 6px;
    white-space: nowrap;
  }
  select {
    max-width: 320px;
  }
</style>

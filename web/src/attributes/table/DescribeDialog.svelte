<!-- @component Adds a class with no shots, by saying how it differs from a similar one. -->
<script lang="ts">
  import { sort } from "d3-array";
  import { SvelteMap } from "svelte/reactivity";
  import { api } from "../../api/client";
  import { edit } from "../../state/edits";
  import { project } from "../../state/project.svelte";
  import Button from "../../ui/Button.svelte";
  import Dialog from "../../ui/Dialog.svelte";
  import { count, plural } from "../../ui/format";
  import { choices } from "../choices.svelte";
  import { matcher } from "../rows";
  import { getSheet } from "../sheet.svelte";
  import { brief, exact } from "./cells";

  let { onclose }: { onclose: () => void } = $props();

  const MOST = 400;
  const sheet = getSheet();
  const form = $props.id();
  const changes = new SvelteMap<string, string>();
  let name = $state("");
  let like = $state(sheet.picked.at(-1) ?? sheet.brushed.at(-1) ?? "");
  let search = $state("");

  const found = $derived(sheet.table.attributes.filter(matcher(search)));
  /** The class that has this name already, as it is stored or as the page shows it. */
  const existing = $derived(
    project.classes.find((c) => [c.name, project.spoken(c.name)].includes(name.trim()))?.name,
  );
  const text = (attribute: string) =>
    changes.get(attribute) ?? exact(sheet.value(like || (existing ?? ""), attribute));

  async function save(event: SubmitEvent) {
    event.preventDefault();
    const values = Object.fromEntries(changes);
    const body = { name: existing ?? name.trim(), like: like || null, values };
    if (!(await edit(() => api.POST("/api/attributes/describe", { body })))) return;
    choices.classes = [...new Set([...choices.classes, body.name])];
    onclose();
  }
</script>

<Dialog title="Describe a class" width={560} {onclose}>
  <form id={form} class="stack" onsubmit={save}>
    <div class="row">
      <label class="stack grow">Name <input required data-autofocus bind:value={name} /></label>
      <label class="stack grow">
        Start from
        <select bind:value={like}>
          <option value="">Nothing</option>
          {#each sort(sheet.summary.classes, (c) => c.spoken) as c (c.name)}
            <option value={c.name}>{c.spoken}</option>
          {/each}
        </select>
      </label>
    </div>
  </form>
  <input
    type="search"
    aria-label="Find attributes"
    placeholder="Find attributes"
    bind:value={search}
  />
  <ul class="scroll">
    {#each found.slice(0, MOST) as attribute (attribute)}
      {const [min, max] = $derived(sheet.range(attribute))}
      {const value = $derived(parseFloat(text(attribute)))}
      <li class={{ changed: changes.has(attribute), unknown: Number.isNaN(value) }}>
        <span class="truncate" data-tip={attribute}>{attribute}</span>
        <input
          type="range"
          {min}
          {max}
          step={(max - min) / 100}
          tabindex="-1"
          aria-label="{attribute}, as a slider"
          value={Number.isNaN(value) ? min : value}
          oninput={({ currentTarget }) =>
            changes.set(attribute, brief(currentTarget.valueAsNumber))}
        />
        <input
          class="number"
          aria-label={attribute}
          placeholder="?"
          bind:value={() => text(attribute), (typed) => changes.set(attribute, typed)}
        />
      </li>
    {/each}
    {#if found.length > MOST}
      <li class="muted">Search to find the other {count(found.length - MOST)}.</li>
    {/if}
  </ul>
  {#snippet footer()}
    <span class="grow muted">
      {#if existing}
        {project.spoken(existing)} exists already. This changes its values.
      {:else if changes.size}
        {plural(changes.size, "value")} set
      {:else if like}
        Change what tells it from {project.spoken(like)}.
      {/if}
    </span>
    <Button onclick={onclose}>Cancel</Button>
    <Button kind="primary" type="submit" {form} disabled={!changes.size}>
      {existing ? "Change the class" : "Add the class"}
    </Button>
  {/snippet}
</Dialog>

<style>
  label {
    gap: 4px;
  }
  ul {
    max-height: 42vh;
  }
  li {
    --control: 24px;
    display: grid;
    grid-template-columns: minmax(0, 1fr) 150px 80px;
    align-items: center;
    gap: 10px;
    padding: 2px 6px 2px 0;
  }
  .changed {
    font-weight: 600;
  }
  li:not(.changed) [type="range"] {
    accent-color: var(--muted);
  }
  .unknown [type="range"] {
    opacity: 0.35;
  }
</style>

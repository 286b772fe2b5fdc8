<script lang="ts">
  import { api } from "../api/client";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { decimal } from "../ui/format";
  import Segmented from "../ui/Segmented.svelte";
  import { filter } from "./filter.svelte";

  const ROLES = [
    { value: null, label: "All" },
    { value: "pool", label: "Unlabelled" },
    { value: "shot", label: "Shots" },
    { value: "junk", label: "Junk" },
  ] as const;
  const ENDS = { low: "From", high: "To" };
  const ends = Object.keys(ENDS) as (keyof typeof ENDS)[];

  const columns = query(() => api.GET("/api/columns"), { everyRevision: false, renumber: rowless });

  function set(name: string, change: (typeof filter.columns)[string]) {
    filter.columns[name] = { ...filter.columns[name], ...change };
  }

  const toggled = (values: string[], value: string) =>
    values.includes(value) ? values.filter((other) => other !== value) : [...values, value];
</script>

<div class="form stack">
  <div class="row">
    <Segmented label="Kind of sample" options={ROLES} bind:value={filter.role} />
    <span class="grow"></span>
    <Button kind="quiet" disabled={!filter.size} onclick={filter.reset}>Reset</Button>
  </div>
  <fieldset>
    <legend
      data-tip="The gap between a sample’s two likeliest classes. Below {project.overview
        .unsure_below} it is unsure."
    >
      Confidence
    </legend>
    {#each ends as end (end)}
      <label class="row">
        <span class="end muted">{ENDS[end]}</span>
        <input
          class="grow"
          type="range"
          min="0"
          max="1"
          step="0.05"
          bind:value={filter.confidence[end]}
        />
        <span class="number" aria-hidden="true">{decimal(filter.confidence[end])}</span>
      </label>
    {/each}
  </fieldset>
  <fieldset hidden={!project.classes.length}>
    <legend>Class</legend>
    <div class="choices scroll">
      {#each project.classes as { name } (name)}
        <label class="row">
          <input type="checkbox" value={name} bind:group={filter.classes} /><ClassChip
            {name}
            whole
          />
        </label>
      {/each}
    </div>
  </fieldset>
  {#each columns.current ?? [] as { name, kind, values } (name)}
    {const own = $derived(filter.columns[name])}
    <fieldset>
      <legend class="truncate">{name}</legend>
      {#if kind === "choice"}
        <div class="choices scroll">
          {#each values as value (value)}
            <label class="row">
              <input
                type="checkbox"
                checked={own?.among?.includes(value) ?? false}
                onchange={() => set(name, { among: toggled(own?.among ?? [], value) })}
              />
              <span class="truncate">{value}</span>
            </label>
          {/each}
        </div>
      {:else if kind === "text"}
        <input
          aria-label="{name} contains"
          placeholder="Contains"
          bind:value={() => own?.contains ?? "", (contains) => set(name, { contains })}
        />
      {:else}
        <div class="row">
          {#each ends as end, i (end)}
            <label class="row grow">
              <span class="muted">{ENDS[end]}</span>
              <input
                type={kind === "time" ? "date" : "number"}
                step="any"
                placeholder={values[i]}
                bind:value={() => own?.[end] ?? null, (bound) => set(name, { [end]: bound })}
              />
            </label>
          {/each}
        </div>
      {/if}
    </fieldset>
  {/each}
</div>

<style>
  .form {
    gap: 12px;
    width: 400px;
    padding: 8px;
  }
  fieldset {
    min-width: 0;
    padding: 0;
    border: 0;
  }
  legend {
    max-width: 100%;
    padding: 0 0 4px;
    font-weight: 600;
  }
  input:not([type="checkbox"]) {
    width: 100%;
  }
  input[type="checkbox"] {
    flex: none;
  }
  .end {
    flex: none;
    width: 36px;
  }
  .choices {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 3px 12px;
    max-height: 24vh;
    padding: 1px;
  }
</style>

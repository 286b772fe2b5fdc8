<!-- @component The classes that the last picked unseen class will most likely be taken for. -->
<script lang="ts">
  import { api } from "../api/client";
  import type { Lookalike } from "../api/schema";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import Button from "../ui/Button.svelte";
  import { percent } from "../ui/format";
  import { choices } from "./choices.svelte";
  import ClassIcon from "./ClassIcon.svelte";
  import { getSheet } from "./sheet.svelte";

  const sheet = getSheet();
  const name = $derived(sheet.picked.at(-1));
  const lookalikes = query(
    () => !!name && api.GET("/api/attributes/lookalikes", { params: { query: { name } } }),
    { renumber: rowless },
  );
  const alike = $derived(
    lookalikes.current?.filter((c, place) => !place || c.similarity > 0) ?? [],
  );
  const seen = $derived(alike.map((c) => c.name).filter(sheet.isSeen));

  function contrast({ name: other, attributes, more }: Lookalike) {
    const lines = attributes.map((a) => `${more.includes(a) ? "more" : "less"} ${a}`);
    const lead = `Compared with ${project.spoken(other)}, ${project.spoken(name!)} has`;
    return [lead, ...(lines.length ? lines : ["the same attributes"])].join("\n");
  }
</script>

<section class="panel" aria-label="Likely confusions">
  <div class="toolbar">
    <h2 class="grow truncate">
      {name ? `${project.spoken(name)} may be taken for` : "Likely confusions"}
    </h2>
    {#if seen.length}
      <Button
        small
        tip="Show the errors on the seen classes of this list, which it will likely share"
        onclick={() => (choices.classes = [...sheet.picked, ...seen])}
      >
        Brush these
      </Button>
    {/if}
  </div>
  {#if name}
    <ul class="scroll">
      {#each alike as other (other.name)}
        {const chosen = $derived(choices.classes.includes(other.name))}
        <li>
          <button
            aria-pressed={chosen}
            data-tip={contrast(other)}
            onclick={() =>
              (choices.classes = [
                ...(chosen ? [] : [other.name]),
                ...choices.classes.filter((c) => c !== other.name),
              ])}
          >
            <span class="row">
              <ClassIcon seen={sheet.isSeen(other.name)} {chosen} />
              <span class="grow truncate">{project.spoken(other.name)}</span>
              <span class="small muted number">{percent(Math.max(0, other.similarity))} alike</span>
            </span>
            <span class="small muted truncate why">
              {other.attributes.length
                ? `Told apart by ${other.attributes.join(", ")}`
                : "No attribute tells them apart"}
            </span>
          </button>
        </li>
      {/each}
    </ul>
  {:else}
    <p class="muted">
      {#if sheet.summary.classes.some((c) => !c.shots)}
        Click an unseen class, a red diamond, to see what it will most likely be confused with, and
        which attributes tell them apart.
      {:else}
        Every class has shots. To add one without any, open the table and describe it.
      {/if}
    </p>
  {/if}
</section>

<style>
  section {
    flex: none;
    height: clamp(150px, 26%, 250px);
  }
  p {
    padding: 10px 12px;
  }
  button {
    display: block;
    width: 100%;
    padding: 3px 12px;
  }
  button:hover {
    background: var(--hover);
  }
  .why {
    display: block;
    padding-left: 20px;
  }
</style>

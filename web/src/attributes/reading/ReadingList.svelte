<!-- @component Every attribute, with how far the labels bear out what is seen of it. -->
<script lang="ts">
  import { sort } from "d3-array";
  import type { AttributeReading } from "../../api/schema";
  import EmptyState from "../../ui/EmptyState.svelte";
  import { plural } from "../../ui/format";
  import { choices } from "../choices.svelte";
  import ModeSwitch from "../ModeSwitch.svelte";
  import { matcher } from "../rows";
  import { getSheet } from "../sheet.svelte";
  import { inSight } from "../sight";
  import { signed } from "../words";
  import { agreementInWords, RELIABILITY } from "./reliability";

  let { readings, chosen }: { readings: AttributeReading[]; chosen?: string } = $props();

  const STEP = 42;
  const ORDERS = [
    { label: "Table order", by: () => 0 },
    { label: "Least agreement", by: (r: AttributeReading) => r.agreement ?? 2 },
    { label: "Most agreement", by: (r: AttributeReading) => -(r.agreement ?? -2) },
  ];
  const sheet = getSheet();
  let order = $state(0);
  let height = $state(0);
  let scrolled = $state(0);

  const judged = $derived(readings.some((reading) => reading.agreement !== null));
  const matches = $derived(matcher(choices.search));
  const rows = $derived(
    sort(
      readings.filter((reading) => matches(`${reading.name} ${reading.description}`)),
      ORDERS[order].by,
    ),
  );

  function facts({ name, description, wording, answers }: AttributeReading) {
    const weight = sheet.weights.of(name);
    return [
      description ? `“${description}”` : wording ? "By its name" : "No words",
      answers && plural(answers, "answer"),
      weight !== 1 && `weight ${weight}`,
    ].filter(Boolean);
  }
</script>

<section class="panel" aria-label="Attributes">
  <div class="toolbar">
    <ModeSwitch />
  </div>
  <div class="toolbar">
    <input
      class="grow"
      type="search"
      aria-label="Find attributes"
      placeholder="Find"
      bind:value={choices.search}
    />
    <select aria-label="Sort by" disabled={!judged} bind:value={order}>
      {#each ORDERS as { label }, value (value)}<option {value}>{label}</option>{/each}
    </select>
  </div>
  <div
    class="grow scroll"
    bind:clientHeight={height}
    onscroll={({ currentTarget }) => (scrolled = currentTarget.scrollTop)}
  >
    <ul style:height="{rows.length * STEP}px">
      {#each inSight(scrolled, height, STEP, rows.length) as place (rows[place].name)}
        {const reading = $derived(rows[place])}
        <li style:top="{place * STEP}px" style:height="{STEP}px">
          <button
            data-reading={reading.name}
            aria-pressed={reading.name === chosen}
            onclick={() => (choices.read = reading.name)}
          >
            <span class="truncate">{reading.name}</span>
            <span class="number" data-tip={agreementInWords(reading)}>
              {reading.agreement === null ? "" : signed(reading.agreement)}
            </span>
            <span class="small muted truncate">{facts(reading).join(" · ")}</span>
            <span class="small number" style:color={RELIABILITY[reading.reliability ?? "unclear"]}>
              {reading.reliability}
            </span>
          </button>
        </li>
      {/each}
    </ul>
    {#if readings.length && !rows.length}
      <EmptyState title="No attribute has that name">Try fewer letters.</EmptyState>
    {/if}
  </div>
  <p class="small muted">
    {#if judged}
      A figure is how well what is seen agrees with the table on your shots, from −1 to +1.
    {:else if sheet.summary.classes.some((c) => c.shots)}
      Label samples of more classes to learn which attributes are seen reliably.
    {:else}
      Label a few samples to learn which attributes are seen reliably.
    {/if}
  </p>
</section>

<style>
  .toolbar {
    flex-wrap: nowrap;
  }
  input {
    width: 0;
  }
  ul {
    position: relative;
  }
  li {
    position: absolute;
    inset-inline: 0;
  }
  button {
    display: grid;
    grid-template-columns: minmax(0, 1fr) max-content;
    align-content: center;
    column-gap: 8px;
    width: 100%;
    height: 100%;
    padding: 0 12px;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--sunken);
  }
  button[aria-pressed="true"] {
    background: var(--hover);
    box-shadow: inset 3px 0 var(--text);
  }
  p {
    flex: none;
    padding: 6px 12px;
    border-top: 1px solid var(--border);
  }
</style>

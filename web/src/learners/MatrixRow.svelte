<!-- @component One learner beside the ensemble: overall, then class by class. -->
<script lang="ts">
  import { selection } from "../state/selection.svelte";
  import { count, listed, percent } from "../ui/format";
  import { isSelected, selectBar, view } from "./actions.svelte";
  import { short } from "./figures";
  import Heat from "./Heat.svelte";
  import {
    barOf,
    differences,
    PART_NAMES,
    PARTS,
    selectedTotal,
    total,
    type Counts,
    type Lane,
    type Part,
    type Stack,
  } from "./lanes";
  import LearnerHead from "./LearnerHead.svelte";
  import Pieces from "./Pieces.svelte";
  import StackedBar from "./StackedBar.svelte";

  interface Props {
    row: Lane;
    columns: Lane[];
    counts: Counts;
    stacks: Stack[];
    /** The longest bar of each column, and the most that any row differs. */
    scales: number[];
    most: number;
    height: number;
  }
  let { row, columns, counts, stacks, scales, most, height }: Props = $props();

  const { tally } = $derived(counts.matrix);
  const different = $derived(counts.different(row));
  const active = $derived(view.opened?.row === row.key || row.names.includes(selection.learner!));
  const about = $derived(tally.exact ? "" : "about ");
  const differs = $derived(
    `${listed(row.names)}: ${row.collapsed ? "at least one " : ""}differs from the ensemble on ${about}${count(different.count)} samples ` +
      `(${percent(different.count / (tally.samples || 1))})${among(different.selected)}`,
  );

  function among(selected: number) {
    return counts.selected ? `, ${count(selected)} selected` : "";
  }

  function words(column: Lane, stack: Stack) {
    const title = `${listed(row.names, 2)} on ${listed(column.names)}`;
    if (counts.abstains(row, column)) return `${title}\nIt abstains: it was not taught this.`;
    const line = (part: Part) =>
      `${PART_NAMES[part]}: ${row.collapsed ? "on average " : about}${count(total(stack[part]))}${among(selectedTotal(stack[part]))}`;
    const averaged = row.collapsed
      ? ["The average of these learners. A click selects the samples of any of them."]
      : [];
    return [title, ...averaged, ...PARTS.map(line)].join("\n");
  }
</script>

<div role="row" class={["learner", { active, begins: row.first }]} style:min-height="{height}px">
  <div class="head">
    <LearnerHead lane={row} matrix={counts.matrix} />
    <div role="gridcell" class="different">
      <button
        tabindex="-1"
        aria-label="{short(different.count)} differences of {listed(row.names)}"
        aria-pressed={isSelected(differences(row))}
        data-tip="{differs}. Click to select them."
        onclick={() => selectBar(differences(row))}
      >
        <Heat count={different.count} {most} />
        <span class={["selected", { shown: different.selected }]}>
          <Pieces
            runs={[{ pieces: [{ ...different, colour: "var(--text)" }] }]}
            scale={different.count || 1}
            height={2}
          />
        </span>
      </button>
    </div>
  </div>
  {#each columns as column, c (column.key)}
    {const text = $derived(words(column, stacks[c]))}
    <!-- svelte-ignore a11y_click_events_have_key_events (the grid turns Enter into a click) -->
    <div
      role="gridcell"
      class={["cell", { first: column.first }]}
      tabindex="-1"
      aria-label={text}
      aria-selected={view.opened?.row === row.key && view.opened.column === column.key}
      data-tip={text}
      onclick={() => (view.opened = { row: row.key, column: column.key })}
    >
      {#if counts.abstains(row, column)}
        <span class="muted">–</span>
      {:else}
        <StackedBar
          stack={stacks[c]}
          scale={scales[c]}
          height={2 * Math.round(height / 3.6)}
          onpick={(part) => selectBar(barOf(row, column, part))}
        />
      {/if}
    </div>
  {/each}
</div>

<style>
  .learner {
    background: var(--panel);
  }
  .begins {
    border-top: 1px solid var(--border);
  }
  .begins:first-child {
    border-top: 0;
  }
  .learner:hover {
    background: var(--sunken);
  }
  .learner.active {
    background: var(--hover);
  }
  .different,
  .cell {
    display: flex;
    align-items: center;
    justify-content: center;
    min-width: 0;
  }
  .different button {
    width: 100%;
    margin-right: 3px;
    padding-top: 2px;
  }
  .selected {
    display: block;
    margin-top: 1px;
  }
  .selected:not(.shown) {
    opacity: 0;
  }
  .cell {
    padding: 0 3px 0 2px;
    border-left: 1px solid transparent;
    cursor: pointer;
  }
  .cell.first {
    border-left-color: var(--border);
  }
  .cell:hover {
    background: var(--hover);
  }
  .cell[aria-selected="true"] {
    border-radius: 3px;
    box-shadow: inset 0 0 0 1px var(--text);
  }
</style>

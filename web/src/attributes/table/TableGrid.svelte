<!-- @component A spreadsheet of classes by attributes. Only the cells in sight are drawn. -->
<script lang="ts">
  import { max } from "d3-array";
  import { api } from "../../api/client";
  import { edit } from "../../state/edits";
  import { project } from "../../state/project.svelte";
  import { toasts } from "../../state/toasts.svelte";
  import ClassDialog from "../../ui/ClassDialog.svelte";
  import { field } from "../../ui/field.svelte";
  import { plural } from "../../ui/format";
  import ClassIcon from "../ClassIcon.svelte";
  import { getSheet } from "../sheet.svelte";
  import { inSight } from "../sight";
  import AttributeDialog from "./AttributeDialog.svelte";
  import { brief, exact, pastedBlock } from "./cells";

  let { classes, attributes }: { classes: string[]; attributes: string[] } = $props();

  const ROW = 26;
  const NAMES = 240;
  const WIDE = 110;
  const NARROW = 46;
  const MOVES: Record<string, number[]> = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    Enter: [1, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
  };

  const sheet = getSheet();
  let grid: HTMLElement;
  let width = $state(0);
  let height = $state(0);
  let scrolled = $state({ x: 0, y: 0 });
  let opened = $state<{ attribute?: string; name?: string }>({});
  /** The cell with the focus, which shows its value in full. */
  let focused = $state<string>();

  const upright = $derived(NAMES + attributes.length * WIDE < width);
  const digits = $derived(
    max(
      attributes.flatMap((name) => sheet.range(name)),
      (end) => brief(end).length,
    ) ?? 0,
  );
  const column = $derived(upright ? WIDE : Math.max(NARROW, 10 + 7.5 * digits));
  const letters = $derived(max(attributes, (name) => name.length) ?? 0);
  const header = $derived(upright ? 52 : Math.min(190, Math.max(64, 16 + 6 * letters)));
  const rows = $derived(inSight(scrolled.y, height, ROW, classes.length));
  const columns = $derived(inSight(scrolled.x, width - NAMES, column, attributes.length));

  /** Save rows of cells as they were typed, from this cell on. The server reads their text. */
  function save(block: string[][], row: number, place: number) {
    const values = Object.fromEntries(
      block.map((cells, down) => [
        classes[row + down],
        Object.fromEntries(cells.map((text, right) => [attributes[place + right], text])),
      ]),
    );
    return edit(() => api.POST("/api/attributes/values", { body: { values } }));
  }

  function paste(event: ClipboardEvent, row: number, place: number) {
    const block = pastedBlock(event.clipboardData?.getData("text/plain") ?? "");
    const [high, wide] = [block.length, max(block, (cells) => cells.length)!];
    if (high === 1 && wide === 1) return;
    event.preventDefault();
    const [below, beside] = [classes.length - row, attributes.length - place];
    if (high <= below && wide <= beside) return void save(block, row, place);
    toasts.show({
      text: "Not pasted.",
      detail: `The block has ${size(high, wide)}, but from this cell on the table has ${size(below, beside)}.`,
      error: true,
    });
  }

  const size = (high: number, wide: number) =>
    `${plural(high, "row")} and ${plural(wide, "column")}`;

  function move(event: KeyboardEvent, row: number, place: number) {
    const input = event.target as HTMLInputElement;
    const [down, right] = MOVES[event.key] ?? [];
    const typing = input.selectionEnd! - input.selectionStart! < input.value.length;
    if (down === undefined || (right && typing)) return;
    if (event.key !== "Enter") event.preventDefault();
    grid.querySelector<HTMLElement>(`[data-cell="${row + down} ${place + right}"]`)?.focus();
  }
</script>

<div
  class="grid grow scroll"
  bind:this={grid}
  bind:clientWidth={width}
  bind:clientHeight={height}
  style:--names="{NAMES}px"
  style:--column="{column}px"
  style:--before="{(columns[0] ?? 0) * column}px"
  style:scroll-padding="{header}px 0 0 {NAMES}px"
  onscroll={() => (scrolled = { x: grid.scrollLeft, y: grid.scrollTop })}
>
  <div
    style:width="{NAMES + attributes.length * column}px"
    style:height="{header + classes.length * ROW}px"
  >
    <div class="line head" style:height="{header}px" style:margin-bottom="{(rows[0] ?? 0) * ROW}px">
      <p class="name small muted">
        Type a number, yes or no, or paste a block. A blank is unknown. Bluer is more.
      </p>
      {#each columns as place (attributes[place])}
        <button
          class={["attribute small", { upright }]}
          data-tip="{attributes[place]}. Click to rename or delete it."
          onclick={() => (opened = { attribute: attributes[place] })}
        >
          <span class="truncate">{attributes[place]}</span>
        </button>
      {/each}
    </div>
    {#each rows as row (classes[row])}
      {const name = $derived(classes[row])}
      {const shots = $derived(project.classes[project.classNumber(name)]?.shots)}
      <div class="line" style:height="{ROW}px">
        <button
          class="name row"
          data-tip="{name}: {shots ? 'seen' : 'unseen'}. Click to rename, merge or delete it."
          onclick={() => (opened = { name })}
        >
          <ClassIcon seen={shots > 0} /><span class="truncate">{name}</span>
        </button>
        {#each columns as place (attributes[place])}
          {const attribute = $derived(attributes[place])}
          {const cell = $derived(`${row} ${place}`)}
          <input
            class="number small"
            inputmode="decimal"
            aria-label="{attribute} of {name}"
            data-cell={cell}
            style:--share="{30 * (sheet.share(name, attribute) ?? 0)}%"
            onfocus={({ currentTarget }) => {
              focused = cell;
              currentTarget.value = exact(sheet.value(name, attribute));
              currentTarget.select();
            }}
            onblur={() => (focused = undefined)}
            onpaste={(event) => paste(event, row, place)}
            onkeydown={(event) => move(event, row, place)}
            {@attach field(
              () => (focused === cell ? exact : brief)(sheet.value(name, attribute)),
              async (input) => (await save([[input.value]], row, place))?.saved,
            )}
          />
        {/each}
      </div>
    {/each}
  </div>
</div>
{#if opened.attribute !== undefined}
  <AttributeDialog attribute={opened.attribute} onclose={() => (opened = {})} />
{:else if opened.name !== undefined}
  <ClassDialog name={opened.name} onclose={() => (opened = {})} />
{/if}

<style>
  .grid {
    overflow-anchor: none;
  }
  .line {
    display: flex;
  }
  .line > * {
    flex: none;
    border-right: 1px solid var(--border);
    border-bottom: 1px solid var(--border);
  }
  .head {
    position: sticky;
    z-index: 2;
    top: 0;
    background: var(--panel);
  }
  .name {
    position: sticky;
    z-index: 1;
    left: 0;
    width: var(--names);
    margin-right: var(--before);
    padding: 0 12px;
    background: var(--panel);
  }
  p.name {
    align-content: end;
    padding-bottom: 8px;
  }
  .attribute {
    display: flex;
    align-items: flex-end;
    justify-content: center;
    width: var(--column);
    padding: 8px 6px;
  }
  .attribute:hover,
  button.name:hover {
    background: linear-gradient(var(--hover) 0 0) var(--panel);
  }
  .attribute:not(.upright) span {
    max-height: 100%;
    rotate: 180deg;
    writing-mode: vertical-rl;
  }
  .grid .line input {
    --control: 0;
    width: var(--column);
    padding: 0 4px;
    border-width: 0 1px 1px 0;
    border-color: var(--border);
    border-radius: 0;
    background: color-mix(in srgb, var(--seen) calc(1.6 * var(--share)), var(--panel));
    text-align: center;
  }
</style>

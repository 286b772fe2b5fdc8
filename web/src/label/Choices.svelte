<!-- @component The classes on the number keys, for one sample. -->
<script lang="ts">
  import { imageUrl } from "../api/client";
  import type { Sample } from "../api/schema";
  import { project, SHOT } from "../state/project.svelte";
  import { querySamples } from "../state/query.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { useClassKeys, withKeys, type Keyed } from "../ui/classKeys.svelte";
  import { percent } from "../ui/format";
  import Meter from "../ui/Meter.svelte";
  import { ranked, type Queue } from "./queue.svelte";

  let { sample, queue }: { sample: Sample; queue: Queue } = $props();

  /** With many classes, nearly every sample brings ten others, whose images all have to load. */
  const shown = $derived(project.classes.length > 100 ? 1 : 3);
  const votes = $derived(queue.updated(sample).likeliest);

  const { multilabel } = $derived(project.overview);
  const ticked = $derived(multilabel ? queue.ticked(sample) : []);

  // The order is that of when the sample appeared: a key never changes meaning under a finger.
  // One that is pressed between two samples means what it will for the next.
  const keyed = useClassKeys(
    () => ranked(sample),
    (_, pressed) =>
      queue.pick((sample) => withKeys(ranked(sample)).find(({ key }) => key === pressed)?.name),
  );
  /** Ticked classes that have no key come first, where they cannot be out of sight. */
  const listed: Keyed[] = $derived([
    ...ticked
      .filter((name) => !keyed().some((other) => other.name === name))
      .map((name) => ({ name })),
    ...keyed(),
  ]);

  const examples = $derived.by(() => {
    const { flags, classes } = project.predictions;
    const rows = project.classes.map((): number[] => []);
    for (let row = flags.indexOf(SHOT); row >= 0; row = flags.indexOf(SHOT, row + 1)) {
      const own = rows[classes[row]];
      if (own && own.length < shown) own.push(row);
    }
    return rows;
  });

  const { has_images, has_texts } = $derived(project.overview);
  const quoted = querySamples(() =>
    has_texts && !has_images
      ? keyed().flatMap(({ name }) => examples[project.classNumber(name)].slice(0, 1))
      : [],
  );

  /** What the class means: its description, or else the text of one of its shots. */
  function reminder(name: string): string | undefined {
    const text = quoted.current?.find(({ predicted }) => predicted[0] === name)?.text;
    return (
      project.classes[project.classNumber(name)]?.description ||
      (text ? `“${text.slice(0, 200)}”` : undefined)
    );
  }

  useShortcuts("Choosing a class", [
    {
      keys: ["Enter"],
      label: "Give the first class, or the ticked ones",
      run: () => queue.confirm(),
    },
  ]);
</script>

<ol class="scroll" aria-label="Likeliest classes">
  {#each listed as { name, key } (name)}
    {const probability = $derived(votes.find(({ label }) => label === name)?.probability ?? 0)}
    <li>
      <button
        class={["row", { ticked: ticked.includes(name) }]}
        role={multilabel ? "checkbox" : undefined}
        aria-checked={multilabel ? ticked.includes(name) : undefined}
        aria-keyshortcuts={key}
        onclick={() => queue.pick(() => name)}
      >
        <kbd aria-hidden="true" style:visibility={key ? undefined : "hidden"}>{key}</kbd>
        {#if multilabel}<span class="tick small" aria-hidden="true">
            {ticked.includes(name) ? "✓" : ""}
          </span>{/if}
        <span class="words grow">
          <span class="name row"><ClassChip {name} /></span><span
            class="reminder truncate small muted"
          >
            {reminder(name)}
          </span>
        </span>
        <span class="examples row" data-tip="Shots of this class">
          {#each (has_images && examples[project.classNumber(name)]) || [] as row (row)}<img
              src={imageUrl(row)}
              fetchpriority="low"
              alt=""
            />{/each}
        </span>
        <span class="chance small" data-tip="How likely the model finds this class">
          <span class="number muted">{percent(probability)}</span>
          <Meter value={probability} colour={project.colour(name)} />
        </span>
      </button>
    </li>
  {/each}
</ol>

<style>
  button {
    gap: 10px;
    width: 100%;
    height: clamp(32px, 4.5vh, 52px);
    padding: 0 8px;
    border-radius: var(--radius);
  }
  button:hover {
    background: var(--hover);
  }
  li:first-child button:not([role]) .name,
  .ticked .name {
    font-weight: 600;
  }
  .tick {
    flex: none;
    width: 17px;
    height: 17px;
    border: 1px solid var(--muted);
    border-radius: 4px;
    line-height: 15px;
    text-align: center;
  }
  .ticked .tick {
    border-color: var(--text);
    background: var(--text);
    color: var(--panel);
  }
  .words {
    display: grid;
    line-height: 1.25;
  }
  .reminder {
    padding-left: 14px;
  }
  button:has(.reminder:not(:empty)) {
    min-height: 36px;
  }
  .examples {
    flex: none;
    gap: 2px;
  }
  img {
    width: clamp(28px, 4vh, 44px);
    aspect-ratio: 1;
    border-radius: 3px;
    object-fit: cover;
  }
  .chance {
    display: grid;
    flex: none;
    width: 48px;
  }
</style>

<!-- @component The classes on the number keys, for one sample. -->
<script lang="ts">
  import { imageUrl } from "../api/client";
  import type { Sample } from "../api/schema";
  import { project, SHOT } from "../state/project.svelte";
  import { querySamples } from "../state/query.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { useClassKeys, withKeys } from "../ui/classKeys.svelte";
  import { percent } from "../ui/format";
  import Meter from "../ui/Meter.svelte";
  import { ranked, type Queue } from "./queue.svelte";

  let { sample, queue }: { sample: Sample; queue: Queue } = $props();

  const EXAMPLES = 3;
  const votes = $derived(queue.updated(sample).likeliest);

  /** A key that is pressed between two samples means what it will for the next. */
  function choose(pick: (names: string[]) => string | undefined) {
    queue.decide((sample) => {
      const label = pick(ranked(sample));
      return label === undefined ? undefined : { label };
    });
  }

  // The order is that of when the sample appeared: a key never changes meaning under a finger.
  const keyed = useClassKeys(
    () => ranked(sample),
    (_, pressed) => choose((names) => withKeys(names).find(({ key }) => key === pressed)?.name),
  );

  const examples = $derived.by(() => {
    const { flags, classes } = project.predictions;
    const rows = project.classes.map((): number[] => []);
    flags.forEach((flag, row) => {
      if (flag & SHOT && rows[classes[row]].length < EXAMPLES) rows[classes[row]].push(row);
    });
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
    const text = quoted.current?.find(({ label }) => label === name)?.text;
    return (
      project.classes[project.classNumber(name)].description ||
      (text ? `“${text.slice(0, 200)}”` : undefined)
    );
  }

  useShortcuts("Choosing a class", [
    { keys: ["Enter"], label: "Give the first class", run: () => choose((names) => names[0]) },
  ]);
</script>

<ol class="scroll" aria-label="Likeliest classes">
  {#each keyed() as { name, key } (name)}
    {const probability = $derived(votes.find(({ label }) => label === name)?.probability ?? 0)}
    <li>
      <button class="row" aria-keyshortcuts={key} onclick={() => queue.decide({ label: name })}>
        <kbd aria-hidden="true" style:visibility={key ? undefined : "hidden"}>{key}</kbd>
        <span class="words grow">
          <span class="name row"><ClassChip {name} /></span><span
            class="reminder truncate small muted"
          >
            {reminder(name)}
          </span>
        </span>
        <span class="examples row" data-tip="Shots of this class">
          {#each has_images ? examples[project.classNumber(name)] : [] as row (row)}<img
              src={imageUrl(row)}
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
  li:first-child .name {
    font-weight: 600;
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

<!-- @component The classes on the number keys, for one sample. -->
<script lang="ts">
  import { imageUrl } from "../api/client";
  import type { Sample, Vote } from "../api/schema";
  import { project, SHOT } from "../state/project.svelte";
  import { querySamples } from "../state/query.svelte";
  import { useShortcuts } from "../state/shortcuts.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import { useClassKeys } from "../ui/classKeys.svelte";
  import { percent } from "../ui/format";
  import Meter from "../ui/Meter.svelte";

  interface Props {
    sample: Sample;
    /** The model’s present view of it. */
    votes: Vote[];
    onpick: (name: string) => unknown;
  }
  let { sample, votes, onpick }: Props = $props();

  const EXAMPLES = 3;

  // The order is that of when the sample appeared: a key never changes meaning under a finger.
  const names = $derived.by(() => {
    const likeliest = sample.likeliest.map(({ label }) => label);
    const all = [...likeliest, ...project.classes.map(({ name }) => name)];
    return [...new Set(all)].filter((name) => project.classNumber(name) >= 0);
  });
  const keyed = useClassKeys(
    () => names,
    (name) => onpick(name),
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
    { keys: ["Enter"], label: "Give the first class", run: () => names[0] && onpick(names[0]) },
  ]);
</script>

<ol class="scroll" aria-label="Likeliest classes">
  {#each keyed() as { name, key } (name)}
    {const probability = $derived(votes.find(({ label }) => label === name)?.probability ?? 0)}
    <li>
      <button class="row" aria-keyshortcuts={key} onclick={() => onpick(name)}>
        <kbd aria-hidden="true">{key}</kbd>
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

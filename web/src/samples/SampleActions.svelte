<!-- @component Makes a sample a shot, relabels it, or returns it to the pool. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import StarOff from "@lucide/svelte/icons/star-off";
  import Trash from "@lucide/svelte/icons/trash-2";
  import Undo from "@lucide/svelte/icons/undo-2";
  import type { Sample } from "../api/schema";
  import { answer, label, labelSet, setAside } from "../state/edits";
  import { project } from "../state/project.svelte";
  import Button from "../ui/Button.svelte";
  import ClassMenu from "../ui/ClassMenu.svelte";
  import { labelOf } from "../ui/labelSets";

  /** With `worded`, the buttons show their names. */
  let { sample, worded }: { sample: Sample; worded?: boolean } = $props();

  const rows = $derived([sample.row]);
  const likeliest = $derived(sample.likeliest.map((vote) => vote.label));
  const { multilabel } = $derived(project.overview);
  const picking = $derived(multilabel ? "Add or remove a class…" : "Label as…");
  const main = $derived.by(() => {
    if (sample.junk)
      return {
        icon: Undo,
        name: "Not junk",
        tip: "Return it to the pool",
        run: () => setAside(rows, false),
      };
    if (sample.label !== null)
      return {
        icon: StarOff,
        name: "Remove shot",
        tip: "Remove its label",
        run: () => label(rows, null),
      };
    if (multilabel)
      return {
        icon: Check,
        name: "Confirm",
        tip: `Make it a shot of ${sample.predicted.join(", ") || "no class"}`,
        run: () => labelSet(sample.row, labelOf(sample.predicted)),
      };
    if (likeliest.length)
      return {
        icon: Check,
        name: "Confirm",
        tip: `Make it a shot of ${likeliest[0]}`,
        run: () => label(rows, likeliest[0]),
      };
  });
</script>

{#snippet mainName()}{main?.name}{/snippet}
{#snippet junkName()}Junk{/snippet}

{#if main}
  <Button
    icon={main.icon}
    small={!worded}
    aria-label={main.name}
    tip={main.tip}
    onclick={main.run}
    children={worded ? mainName : undefined}
  />
{/if}
<ClassMenu
  small={!worded}
  label={worded ? picking : undefined}
  tip={worded ? undefined : picking}
  first={likeliest}
  onpick={(name) =>
    multilabel ? answer(rows, { [name]: !sample.predicted.includes(name) }) : label(rows, name)}
/>
{#if !sample.junk}
  <Button
    icon={Trash}
    small={!worded}
    aria-label="Junk"
    tip="Set it aside as junk"
    onclick={() => setAside(rows)}
    children={worded ? junkName : undefined}
  />
{/if}

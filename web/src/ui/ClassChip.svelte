<!-- @component A class's colour and name. -->
<script lang="ts">
  import { project } from "../state/project.svelte";
  import { classesIn } from "./labelSets";

  interface Props {
    /** In a multi-label project, it may be a label of several classes or none. */
    name: string;
    /** A long name wraps, and is not cut short. */
    whole?: boolean;
    /** As plain words, where room is short. */
    brief?: boolean;
  }
  let { name, whole, brief }: Props = $props();

  const names = $derived(project.overview.multilabel ? classesIn(name) : [name]);
  const words = $derived((brief ? names.map(project.spoken) : names).join(", ") || name);

  function tipIfCut({ currentTarget: text }: { currentTarget: HTMLElement }) {
    if (text.scrollWidth > text.clientWidth) text.dataset.tip = names.join(", ");
    else delete text.dataset.tip;
  }
</script>

<span class="chip">
  {#each names as each (each)}<span class="dot" style:background={project.colour(each)}
    ></span>{/each}
  {#if whole}
    <span class="whole">
      {#each words.split(/(?<=[_./])/) as part, i (i)}{part}<wbr />{/each}
    </span>
  {:else}
    <span class="truncate" role="presentation" onpointerover={tipIfCut}>
      {words}
    </span>
  {/if}
</span>

<style>
  .chip {
    display: inline-flex;
    align-items: center;
    gap: 5px;
    min-width: 0;
    max-width: 100%;
  }
  .whole {
    overflow-wrap: anywhere;
    line-height: 1.2;
  }
  .dot + .dot {
    margin-left: -7px;
  }
  .dot {
    flex: none;
    width: 9px;
    height: 9px;
    border-radius: 50%;
  }
</style>

<!-- @component Every class with its counts: the legend of the colours, and the way to edit them. -->
<script lang="ts">
  import Pencil from "@lucide/svelte/icons/pencil";
  import Plus from "@lucide/svelte/icons/plus";
  import { project } from "../state/project.svelte";
  import Button from "./Button.svelte";
  import ClassChip from "./ClassChip.svelte";
  import ClassDialog from "./ClassDialog.svelte";
  import { findClasses } from "./findClasses";
  import { count } from "./format";

  interface Props {
    active?: string;
    onpick: (name: string) => unknown;
    onhover?: (name?: string) => unknown;
  }
  let { active, onpick, onhover }: Props = $props();

  const SEARCHABLE = 16;
  const MORE = 100;
  let typed = $state("");
  /** The name of the class being edited, or "" for a new one. */
  let editing = $state<string>();
  const listed = $derived(
    findClasses(
      project.classes.map(({ name }) => name),
      typed,
    ).map(({ name }) => project.classes[project.classNumber(name)]),
  );

  /** Every edit would draw a thousand lines again, so more are added as the list is scrolled. */
  let reach = $derived((void typed, MORE));
  const drawn = $derived(
    listed.slice(0, Math.max(reach, listed.findIndex(({ name }) => name === active) + MORE)),
  );

  function onscroll({ currentTarget: list }: { currentTarget: Element }) {
    const left = list.scrollHeight - list.scrollTop - list.clientHeight;
    if (left < list.clientHeight && drawn.length < listed.length) reach = drawn.length + MORE;
  }

  const reveal = (line: Element) => line.scrollIntoView({ block: "nearest" });
</script>

<section class="grow" aria-label="Classes">
  {#if project.classes.length > SEARCHABLE || typed}
    <input
      type="search"
      data-unsaved
      aria-label="Find in the classes"
      placeholder="Find a class"
      bind:value={typed}
    />
  {/if}
  <div class="head row small muted">
    <span class="grow">Class</span>
    <span class="shots number" data-tip="Samples that a person labelled as this class">Shots</span>
    <span
      class="pool number"
      data-tip="Unlabelled samples that are predicted to be of it{project.waiting
        ? `, without the ${count(project.waiting)} that wait to be encoded`
        : ''}"
    >
      Pool
    </span>
    <Button
      icon={Plus}
      data-unsaved
      small
      tip="Add a class"
      disabled={project.viewed !== undefined}
      onclick={() => (editing = "")}
    />
  </div>
  <ul class="scroll" data-repeats="slow" {onscroll} onpointerleave={() => onhover?.()}>
    {#each drawn as { id, name, shots, predicted, taught_by, description } (name)}
      <li
        class={["row", { active: name === active }]}
        onpointerenter={() => onhover?.(name)}
        {@attach name === active && reveal}
      >
        <button
          class="row grow"
          aria-pressed={name === active}
          data-tip={description || undefined}
          onclick={() => onpick(name)}
        >
          <span class="row grow"><ClassChip {name} whole /></span>
          <span
            class={["shots number small", taught_by.length ? "muted" : "untaught"]}
            data-tip={taught_by.length
              ? `Taught by ${taught_by.join(" and ")}`
              : "Nothing teaches this class yet. Label a sample of it."}
          >
            {count(shots)}
          </span>
          <span class="pool number small muted">{count(predicted)}</span>
        </button>
        <Button
          icon={Pencil}
          small
          aria-label="Edit {name}"
          disabled={id < 0}
          tip="Rename, describe, merge or delete"
          onclick={() => (editing = name)}
        />
      </li>
    {:else}
      <li class="none muted">
        {typed ? "No class matches." : "No classes yet. Name them as you label, or add them here."}
      </li>
    {/each}
  </ul>
</section>
{#if editing !== undefined}<ClassDialog name={editing} onclose={() => (editing = undefined)} />{/if}

<style>
  section {
    display: flex;
    flex-direction: column;
  }
  input {
    margin: 8px 8px 0;
  }
  .head,
  ul {
    scrollbar-gutter: stable;
  }
  .head {
    flex: none;
    gap: 2px;
    overflow: hidden;
    padding: 4px 0 2px 12px;
  }
  li,
  li > button {
    gap: 2px;
  }
  li > button {
    min-height: 25px;
    padding: 3px 0 3px 12px;
  }
  li:hover,
  .active {
    background: var(--hover);
  }
  li:not(:hover, :focus-within) > :global(:last-child) {
    opacity: 0;
  }
  .shots {
    min-width: 22px;
  }
  .pool {
    min-width: 34px;
  }
  .untaught {
    color: var(--warning);
    font-weight: 600;
  }
  .none {
    padding: 4px 12px;
  }
</style>

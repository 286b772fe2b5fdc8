<!-- @component A type-ahead over the classes, which can also name a new one. -->
<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import { project } from "../state/project.svelte";
  import { takeTyping, useShortcuts } from "../state/shortcuts.svelte";
  import { floatBeside } from "./anchor";
  import ClassChip from "./ClassChip.svelte";
  import { findClasses, Fit } from "./findClasses";

  interface Props {
    onpick: (name: string) => unknown;
    placeholder?: string;
    /** Whether a name that no class has is offered as a new class. */
    create?: boolean;
    /** Classes to list first, such as a sample's likeliest. */
    first?: string[];
    except?: string[];
    /** Whether the list is always shown below the field, as in a menu, or floats while typing. */
    inline?: boolean;
    /** Whether it takes what is typed anywhere in the view, so that a name sets off no shortcut. */
    everywhere?: boolean;
  }
  let {
    onpick,
    create = project.viewed === undefined,
    first = [],
    except = [],
    inline,
    everywhere,
    ...rest
  }: Props = $props();

  const LISTED = 100;
  const id = $props.id();
  const placeholder = $derived(rest.placeholder ?? `Find ${create ? "or create " : ""}a class`);
  let input = $state<HTMLInputElement>();
  let typed = $state("");
  let browsing = $state(false);

  const options = $derived.by(() => {
    const all = [...new Set([...first, ...project.classes.map(({ name }) => name)])];
    const fitting = findClasses(all, typed).filter(({ name }) => !except.includes(name));
    const found = fitting.slice(0, LISTED).map(({ name }) => ({ name, fresh: false }));
    const best = fitting.at(0)?.fit ?? Fit.inside;
    if (!create || !typed.trim() || best <= Fit.otherName) return found;
    const fresh = { name: typed.trim(), fresh: true };
    return best === Fit.inside ? [fresh, ...found] : [...found, fresh];
  });
  /** The start of a class's name may be short for it, or a new name, as "cat" beside "cattle". */
  const ambiguous = $derived(!options[0]?.fresh && options.some(({ fresh }) => fresh));
  /** The option that Enter takes. Where there is doubt, none is until the user has chosen. */
  let active = $derived((void typed, ambiguous ? -1 : 0));
  const open = $derived(options.length > 0 && Boolean(inline || typed || browsing));

  export function focus() {
    input?.focus();
  }

  // svelte-ignore state_referenced_locally (it is fixed for the life of the field)
  if (everywhere) {
    useShortcuts("Choosing a class", [
      { keys: ["a to z"], label: "Type a class’s name, or a new one" },
      { keys: ["/"], label: "Type a name that begins with a digit", run: focus },
    ]);
  }

  function pick(name: string) {
    [typed, browsing] = ["", false];
    if (everywhere) input?.blur();
    onpick(name);
  }

  function onkeydown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      if (open)
        active = (Math.max(active, step > 0 ? -1 : 0) + step + options.length) % options.length;
      browsing = true;
      document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && open && !event.isComposing) {
      const chosen = (event.shiftKey && options.find(({ fresh }) => fresh)) || options[active];
      if (!chosen) active = 0;
      else if (!event.repeat) pick(chosen.name);
    } else if (event.key === "Escape" && !inline) input?.blur();
    // The key that leads here is no part of a name.
    else if (event.key !== "/" || typed) return;
    event.preventDefault();
  }
</script>

<input
  bind:this={input}
  bind:value={typed}
  role="combobox"
  aria-label={placeholder}
  aria-expanded={open}
  aria-controls={open ? id : undefined}
  aria-activedescendant={open && active >= 0 ? `${id}-${active}` : undefined}
  autocomplete="off"
  spellcheck="false"
  {placeholder}
  {onkeydown}
  onclick={() => (browsing = true)}
  onblur={() => inline || ([typed, browsing] = ["", false])}
  {@attach everywhere && takeTyping}
/>
{#if open}
  <div
    {id}
    style:width={inline ? undefined : `${input!.offsetWidth}px`}
    role="listbox"
    aria-label="Classes"
    class={inline ? "inline" : "floating"}
    popover={inline ? undefined : "manual"}
    {@attach !inline && floatBeside(input!, "bottom-start")}
  >
    {#each options as { name, fresh }, i (name)}
      <button
        id="{id}-{i}"
        type="button"
        role="option"
        class={["row", { fresh }]}
        tabindex="-1"
        aria-selected={i === active}
        onpointermove={() => (active = i)}
        onmousedown={(event) => event.preventDefault()}
        onclick={() => pick(name)}
      >
        {#if fresh}
          <Plus size={13} aria-hidden="true" /><span class="truncate">New class “{name}”</span>
          {#if ambiguous}<kbd aria-hidden="true">Shift+Enter</kbd>{/if}
        {:else}
          <ClassChip {name} />
          {#if ambiguous && i === Math.max(active, 0)}
            <kbd aria-hidden="true">{active < 0 ? "↓ Enter" : "Enter"}</kbd>
          {/if}
        {/if}
      </button>
    {/each}
  </div>
{/if}

<style>
  input {
    width: 100%;
  }
  div {
    min-width: 260px;
    padding: 4px;
    overflow: auto;
  }
  .inline {
    max-width: 420px;
    max-height: 240px;
    padding: 4px 0;
  }
  button {
    width: 100%;
    padding: 5px 8px;
    scroll-margin-bottom: 32px;
    border-radius: var(--radius);
  }
  /* It stays in sight below any number of matches. */
  .fresh {
    position: sticky;
    bottom: -4px;
    background: var(--raised);
  }
  kbd {
    margin-left: auto;
    color: var(--muted);
  }
  [aria-selected="true"] {
    background: var(--hover);
  }
</style>

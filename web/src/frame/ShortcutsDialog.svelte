<script lang="ts">
  import { groups } from "d3-array";
  import { asPressed, registry } from "../state/shortcuts.svelte";
  import Dialog from "../ui/Dialog.svelte";

  let { onclose }: { onclose: () => void } = $props();

  const ARROWS: Record<string, string> = {
    ArrowLeft: "←",
    ArrowRight: "→",
    ArrowUp: "↑",
    ArrowDown: "↓",
  };
  const name = (key: string) => ARROWS[key] ?? (key === " " ? "Space" : asPressed(key));
  const abridged = (keys: string[]) => (keys.length > 4 ? [`${keys[0]} to ${keys.at(-1)}`] : keys);
</script>

<Dialog title="Keyboard shortcuts" width={760} {onclose}>
  <div class="groups">
    {#each groups(registry.groups, ({ title }) => title) as [title, parts] (title)}
      <section>
        <h3>{title}</h3>
        <ul>
          {#each parts.flatMap((part) => part.shortcuts) as { keys, label } (label)}
            <li class="row">
              <span class="grow">{label}</span>
              {#each abridged(keys) as key (key)}<kbd>{name(key)}</kbd>{/each}
            </li>
          {/each}
        </ul>
      </section>
    {/each}
  </div>
  <p class="muted">
    Each tab lists its own. Tab reaches every control. On a Mac, Command stands for Ctrl.
  </p>
</Dialog>

<style>
  .groups {
    columns: 2;
    column-gap: 32px;
  }
  section {
    margin-bottom: 16px;
    break-inside: avoid;
  }
  li {
    gap: 4px;
    padding: 4px 0;
    border-bottom: 1px solid var(--border);
  }
</style>

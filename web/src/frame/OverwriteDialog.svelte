<!-- @component Says what an edit of many samples would replace, and asks whether it should. -->
<script lang="ts">
  import { groupSort } from "d3-array";
  import { bulk } from "../state/bulk.svelte";
  import { project, whenRenumbered } from "../state/project.svelte";
  import { moveRows } from "../state/rows";
  import Button from "../ui/Button.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import { count, listed, plural } from "../ui/format";

  let edit = $state.raw(bulk.asking!);

  const { change, rows, shots, junk, open, answer } = $derived(edit);
  const classes = $derived(
    groupSort(
      shots,
      (members) => -members.length,
      (row) => project.classes[project.predictions.classes[row]]?.name,
    ).filter(Boolean),
  );
  const [verb, end] = $derived(
    typeof change === "object"
      ? ["Label", ` as ${change.label}`]
      : { junk: ["Set aside", " as junk"], unlabel: ["Unlabel", ""] }[change],
  );

  whenRenumbered((move) => {
    const [all, ...parts] = [rows, shots, junk, open].map((some) => moveRows(some, move));
    edit = { ...edit, rows: all, shots: parts[0], junk: parts[1], open: parts[2] };
  });
</script>

<Dialog title="{verb} {plural(rows.length, 'sample')}{end}?" width={520} onclose={() => answer([])}>
  {#if shots.length}
    <p>
      This would {typeof change === "object" ? "replace" : "remove"} the label of
      <strong>{plural(shots.length, "shot")}</strong> of {listed(classes)}.
    </p>
  {/if}
  {#if junk.length}
    <p>This would bring back <strong>{plural(junk.length, "sample")}</strong> from junk.</p>
  {/if}
  {#snippet footer()}
    <Button kind="quiet" onclick={() => answer([])}>Cancel</Button>
    <Button kind="danger" onclick={() => answer(rows)}>{verb} all {count(rows.length)}</Button>
    {#if open.length}
      <Button kind="primary" data-autofocus onclick={() => answer(open)}>
        {verb} only the {count(open.length)} unlabelled
      </Button>
    {/if}
  {/snippet}
</Dialog>

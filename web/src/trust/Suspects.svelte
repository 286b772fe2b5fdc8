<!-- @component Shots whose labels the other shots and the pool contradict. -->
<script lang="ts">
  import ShieldCheck from "@lucide/svelte/icons/shield-check";
  import StarOff from "@lucide/svelte/icons/star-off";
  import { api } from "../api/client";
  import type { Sample, Suspect } from "../api/schema";
  import { answer, label } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import ClassMenu from "../ui/ClassMenu.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { percent, plural } from "../ui/format";
  import { classesIn, labelOf } from "../ui/labelSets";
  import SampleCard from "../ui/SampleCard.svelte";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import Answered from "./Answered.svelte";

  const suspects = query(() => api.GET("/api/doubts/suspects"), { eager: true });
  const { multilabel } = $derived(project.overview);
  let everything = $state(false);

  /** What it looks like. With several labels, the classes that it seems to lack or not to have. */
  function doubted({ label, likely }: Suspect): [string, string][] {
    if (!multilabel) return [["Looks like", likely]];
    const [given, seeming] = [label, likely].map(classesIn);
    const changes = {
      Add: seeming.filter((name) => !given.includes(name)),
      Remove: given.filter((name) => !seeming.includes(name)),
    };
    return Object.entries(changes).flatMap(([term, names]) =>
      names.length ? [[`${term}?`, labelOf(names)]] : [],
    );
  }

  /** With several labels, only the answers that differ change: a class that is open stays so. */
  function relabel({ row, answers }: Sample, likely: string) {
    if (!multilabel) return label([row], likely);
    const turned = Object.entries(answers).filter(
      ([name, yes]) => yes !== classesIn(likely).includes(name),
    );
    return answer([row], Object.fromEntries(turned.map(([name, yes]) => [name, !yes])));
  }
</script>

<Answered query={suspects}>
  {#snippet children(ranked)}
    {const shown = $derived(ranked.filter((shot) => (everything ? shot.suspicion : shot.flagged)))}
    {#if shown.length}
      <div class="toolbar muted">
        <span class="grow">
          {plural(shown.length, "shot")}. A hard sample can look wrong and be right.
        </span>
        <Button small kind="quiet" pressed={everything} onclick={() => (everything = !everything)}>
          Less doubtful ones too
        </Button>
      </div>
      <SampleGrid rows={shown.map(({ row }) => row)} --card-width="184px" --content-height="104px">
        {#snippet card(sample)}
          {const shot = $derived(shown.find(({ row }) => row === sample.row))}
          {#if shot}
            <SampleCard {sample}>
              {#snippet caption()}
                <dl>
                  <dt class="muted">Labelled</dt>
                  <dd class="row"><ClassChip name={shot.label} brief /></dd>
                  {#each doubted(shot) as [term, name] (term)}
                    <dt class="muted">{term}</dt>
                    <dd class="row"><ClassChip {name} brief /></dd>
                  {/each}
                  <dt class="muted">Doubt</dt>
                  <dd data-tip="A cautious estimate of the chance that the label is wrong">
                    {percent(shot.suspicion)}
                  </dd>
                </dl>
                <div class="row">
                  <Button
                    small
                    tip="Relabel as {shot.likely}"
                    onclick={() => relabel(sample, shot.likely)}
                  >
                    Relabel
                  </Button>
                  <ClassMenu
                    small
                    tip={multilabel ? "Add or remove a class" : "Give it another class"}
                    onpick={(name) =>
                      multilabel
                        ? answer([shot.row], { [name]: !sample.answers[name] })
                        : label([shot.row], name)}
                  />
                  <Button
                    small
                    icon={StarOff}
                    tip="Remove its label"
                    onclick={() => label([shot.row], null)}
                  />
                </div>
              {/snippet}
            </SampleCard>
          {/if}
        {/snippet}
      </SampleGrid>
    {:else}
      <EmptyState icon={ShieldCheck} title="No shot looks mislabelled">
        Each shot is judged by the other shots and by the pool, so a class needs two shots before
        either can be doubted.
        {#snippet actions()}
          {#if ranked.some(({ suspicion }) => suspicion)}
            <Button onclick={() => (everything = true)}>Rank the shots anyway</Button>
          {/if}
        {/snippet}
      </EmptyState>
    {/if}
  {/snippet}
</Answered>

<style>
  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 1px 8px;
  }
</style>

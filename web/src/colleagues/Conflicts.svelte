<!-- @component The samples that people disagree on, to be settled. -->
<script lang="ts">
  import Handshake from "@lucide/svelte/icons/handshake";
  import { api } from "../api/client";
  import { editRowless } from "../state/edits";
  import { project } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import Answered from "../trust/Answered.svelte";
  import Button from "../ui/Button.svelte";
  import ClassMenu from "../ui/ClassMenu.svelte";
  import EmptyState from "../ui/EmptyState.svelte";
  import { count, plural } from "../ui/format";
  import SampleCard from "../ui/SampleCard.svelte";
  import SampleGrid from "../ui/SampleGrid.svelte";
  import Sides, { settle } from "./Sides.svelte";

  const conflicts = query(() => api.GET("/api/conflicts"), { eager: true });
  const { conflicts: total, multilabel } = $derived(project.overview);
</script>

<Answered query={conflicts}>
  {#snippet children(listed)}
    {#if listed.length}
      <div class="toolbar muted">
        <span class="grow">
          {plural(total, "sample")} that people disagree on{total > listed.length
            ? `, the first ${count(listed.length)} shown`
            : ""}.
        </span>
        <Button
          small
          kind="quiet"
          tip="Settle every conflict with the label that is in use"
          onclick={() => editRowless(() => api.POST("/api/conflicts/settle", { body: {} }))}
        >
          Keep all in use
        </Button>
      </div>
      <SampleGrid rows={listed.map(({ row }) => row)} --card-width="184px" --content-height="104px">
        {#snippet card(sample)}
          {const conflict = $derived(listed.find(({ row }) => row === sample.row))}
          {#if conflict}
            <SampleCard {sample}>
              {#snippet caption()}
                <Sides {conflict} />
                <div class="row">
                  <span class="muted grow">{conflict.audit ? "An audit’s answer" : ""}</span>
                  {#if !multilabel}
                    <ClassMenu
                      small
                      tip="Settle it with another class"
                      onpick={(label) => settle([conflict.row], { label })}
                    />
                  {/if}
                </div>
              {/snippet}
            </SampleCard>
          {/if}
        {/snippet}
      </SampleGrid>
    {:else}
      <EmptyState icon={Handshake} title="Nobody disagrees">
        A label that contradicts another person’s is listed here until someone settles it.
      </EmptyState>
    {/if}
  {/snippet}
</Answered>

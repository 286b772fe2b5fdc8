<!-- @component A sample at full size, with the evidence for its prediction. -->
<script lang="ts">
  import ScanSearch from "@lucide/svelte/icons/scan-search";
  import { api } from "../api/client";
  import Account from "../attributes/Account.svelte";
  import Sides from "../colleagues/Sides.svelte";
  import { attempt } from "../state/edits";
  import { navigation } from "../state/navigation.svelte";
  import { project } from "../state/project.svelte";
  import { query } from "../state/query.svelte";
  import { moveSamples } from "../state/rows";
  import { selection } from "../state/selection.svelte";
  import Busy from "../ui/Busy.svelte";
  import Button from "../ui/Button.svelte";
  import ClassChip from "../ui/ClassChip.svelte";
  import Dialog from "../ui/Dialog.svelte";
  import Distribution from "../ui/Distribution.svelte";
  import { decimal, listed, percent } from "../ui/format";
  import Meter from "../ui/Meter.svelte";
  import SampleCard from "../ui/SampleCard.svelte";
  import SampleContent from "../ui/SampleContent.svelte";
  import { filter } from "./filter.svelte";
  import SampleActions from "./SampleActions.svelte";

  let { row }: { row: number } = $props();

  let accounting = $state(false);
  const evidence = query(
    () => api.GET("/api/samples/{row}/evidence", { params: { path: { row } } }),
    {
      renumber(answer, move) {
        const [sample] = moveSamples([answer.sample], move);
        return sample && { ...answer, sample, nearest_shots: [], conflict: null };
      },
    },
  );
  const sample = $derived(evidence.current?.sample);
  const onclose = () => (navigation.sample = undefined);

  function findSimilar() {
    const { row, id } = sample!;
    const within = filter.request;
    const params = { path: { row }, query: within?.params.query };
    const finding = attempt(
      api.POST("/api/samples/{row}/similar", { params, body: within?.body ?? {} }),
    );
    const label = `most like sample ${id}${within ? ", within the filter" : ""}`;
    void selection.setOnceFound(finding, { label });
    navigation.go("samples");
    onclose();
  }
</script>

<Dialog title="Sample {sample?.id ?? ''}" width={1080} {onclose}>
  <div class="detail">
    {#if evidence.current && sample}
      {const { nearest_shots, votes, columns, authors, conflict } = $derived(evidence.current)}
      <div class="stack">
        <div class="content grow"><SampleContent {sample} large /></div>
        {#if nearest_shots.length}
          <h3>Nearest shots</h3>
          <div
            class={["shots", { texts: !project.overview.has_images }]}
            role="group"
            aria-label="Nearest shots"
          >
            {#each nearest_shots as near (near.sample.row)}
              <SampleCard sample={near.sample}>
                {#snippet caption()}
                  <ClassChip name={near.sample.label!} brief />
                  <span
                    class="muted"
                    data-tip="The learners’ mean cosine similarity: 0 is unrelated, 1 the same"
                  >
                    {decimal(near.similarity)} alike
                  </span>
                {/snippet}
              </SampleCard>
            {/each}
          </div>
        {/if}
      </div>
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
      <div class="facts stack scroll" tabindex="0">
        <div class="row">
          <h3 class="grow">
            {sample.junk
              ? "Set aside as junk"
              : sample.label === null
                ? "Prediction"
                : "A shot, labelled"}
          </h3>
          {#if sample.label === null && sample.likeliest.length}
            <span class="muted" data-tip="The gap between its two likeliest classes, from 0 to 1">
              Confidence {decimal(sample.confidence)}
            </span>
          {/if}
        </div>
        <ul class="likeliest" aria-label="Likeliest classes">
          {#each sample.likeliest.slice(0, 4) as { label, probability } (label)}
            <li>
              <ClassChip name={label} />
              <Meter value={probability} colour={project.colour(label)} />
              <span class="number">{percent(probability)}</span>
            </li>
          {:else}
            <li class="muted">None yet: no class has been taught.</li>
          {/each}
        </ul>
        {#if conflict}
          <h3>People disagree</h3>
          <Sides {conflict} />
        {:else if authors.length}
          <p class="muted">By {listed(authors)}</p>
        {/if}
        {#if project.overview.has_images && sample.text}<p>{sample.text}</p>{/if}
        {#if votes.length}
          <table class="small" aria-label="Each learner’s vote">
            <thead>
              <tr>
                <th>Learner</th>
                <th class="share number" data-tip="Its part of the ensemble">Weight</th>
                <th
                  colspan="2"
                  data-tip="What it would say alone: colour is class, length is probability"
                >
                  Its vote
                </th>
              </tr>
            </thead>
            <tbody>
              {#each votes as { learner, share, likeliest } (learner)}
                <tr>
                  <td class="truncate" data-tip={learner}>{learner}</td>
                  <td class="number muted">{share ? percent(share) : "off"}</td>
                  <td>
                    <span class="row">
                      {#if likeliest.length}<ClassChip
                          name={likeliest[0].label}
                        />{:else}Abstains{/if}
                    </span>
                  </td>
                  <td><Distribution votes={likeliest} /></td>
                </tr>
              {/each}
            </tbody>
          </table>
        {/if}
        {#if project.overview.learners.some(({ name }) => name === "attributes")}
          <details bind:open={accounting}>
            <summary>What its attributes say</summary>
            {#if accounting}<div class="small"><Account {row} /></div>{/if}
          </details>
        {/if}
        <dl class="small">
          {#each Object.entries(columns) as [name, value] (name)}
            <dt class="muted">{name}</dt>
            <dd>{value}</dd>
          {/each}
        </dl>
      </div>
    {:else if evidence.error}
      <p>{evidence.error}</p>
    {:else}
      <Busy />
    {/if}
  </div>
  {#snippet footer()}
    <Button icon={ScanSearch} disabled={!sample} onclick={findSimilar}>
      Find samples like this
    </Button>
    <span class="grow"></span>
    {#if sample}<SampleActions {sample} worded />{/if}
  {/snippet}
</Dialog>

<style>
  .detail {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 4fr) minmax(0, 3fr);
    gap: 20px;
    height: min(720px, 100vh - 176px);
  }
  .content {
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--sunken);
  }
  .shots {
    display: grid;
    grid-template-columns: repeat(6, minmax(0, 1fr));
    gap: 6px;
  }
  .texts {
    --content-height: 60px;
    grid-template-columns: repeat(3, minmax(0, 1fr));
  }
  .facts {
    padding-right: 6px;
    overflow-wrap: anywhere;
  }
  .likeliest li:not(.muted) {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 110px 38px;
    align-items: center;
    gap: 8px;
    padding: 2px 0;
  }
  table {
    table-layout: fixed;
  }
  th,
  td {
    padding: 3px 8px 3px 0;
  }
  th:first-child {
    width: 36%;
  }
  .share {
    width: 48px;
  }
  dl {
    display: grid;
    grid-template-columns: minmax(0, 1fr) minmax(0, 2fr);
    gap: 3px 8px;
  }
</style>

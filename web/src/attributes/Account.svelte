<!-- @component Why the attribute model prefers one class to another for a sample: Eq. 3, term by term. -->
<script lang="ts">
  import { max, sum } from "d3-array";
  import { api } from "../api/client";
  import { project } from "../state/project.svelte";
  import { query, rowless } from "../state/query.svelte";
  import { plural } from "../ui/format";
  import { sideColour } from "./colours";
  import { signed } from "./words";

  interface Props {
    row: number;
    /** By default the model's prediction, against a shot's own class or else the runner-up. */
    label?: string;
    against?: string;
  }
  let { row, label, against }: Props = $props();

  const LISTED = 10;
  const account = query(
    () => api.POST("/api/attributes/account", { body: { row, label, against } }),
    { renumber: rowless },
  );

  const lines = $derived.by(() => {
    if (!account.current) return [];
    const { terms, intercept, shots, pool } = account.current;
    const rest = terms.slice(LISTED);
    const other = (name: string, score: number, tip: string) =>
      score ? { name, score, tip, seen: "", colour: "var(--faint)" } : [];
    return [
      ...terms.slice(0, LISTED).flatMap(({ attribute, activation, score }) => {
        const seen = activation > 0 ? "much" : "little";
        const tip = `${attribute}: the model sees ${seen} of it here (${signed(activation)})`;
        const colour = score > 0 ? sideColour(activation > 0) : "var(--faint)";
        return score ? { name: attribute, score, tip, seen: `sees ${seen}`, colour } : [];
      }),
      other(
        plural(rest.length, "other attribute"),
        sum(rest, (term) => term.score),
        "Their sum",
      ),
      other("The shots", shots, "What the classes' shots show beyond their attributes"),
      other("The pool", pool, "What the unlabelled samples changed"),
      other("Constant", intercept, "What does not depend on the sample"),
    ].flat();
  });
  const longest = $derived(max(lines, (line) => Math.abs(line.score)) ?? 1);
</script>

{#if account.error}
  <p>{account.error}</p>
{:else if account.current}
  {const [winner, loser] = $derived(
    [account.current.label, account.current.against].map(project.spoken),
  )}
  <table>
    <thead>
      <tr>
        <th colspan="2">Attribute</th>
        <th class="side truncate number">← for {loser}</th>
        <th class="side truncate">for {winner} →</th>
        <th class="number">Score</th>
      </tr>
    </thead>
    <tbody>
      {#each lines as { name, score, tip, seen, colour }, place (place)}
        <tr data-tip={tip}>
          <td class="name truncate">{name}</td>
          <td class="small muted number">{seen}</td>
          {#each [-1, 1] as sign (sign)}
            <td class={["side", { left: sign < 0 }]}>
              <span
                style:width="{(100 * Math.max(0, sign * score)) / longest}%"
                style:background={colour}
              ></span>
            </td>
          {/each}
          <td class="number">{signed(score)}</td>
        </tr>
      {/each}
    </tbody>

    <tfoot>
      <tr data-tip="The difference of the two classes' log-probabilities: exactly the sum above">
        <td colspan="4"><strong>Lead of {winner} over {loser}</strong></td>
        <td class="number"><strong>{signed(account.current.gap)}</strong></td>
      </tr>
    </tfoot>
  </table>
{/if}

<style>
  th {
    overflow-wrap: anywhere;
  }
  .name {
    width: 36%;
    max-width: 0;
  }
  .side {
    width: 22%;
    max-width: 0;
  }
  td.side {
    padding-inline: 0;
  }
  .side span {
    display: block;
    height: 12px;
  }
  .left {
    border-right: 1px solid var(--border-strong);
  }
  .left span {
    margin-left: auto;
  }
  tfoot td {
    border: 0;
  }
</style>

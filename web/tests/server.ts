/** A stand-in for the server behind `fetch`, with just enough state for the page's modules. */
import type { Sample } from "../src/api/schema";

interface State {
  classes: { id: number; name: string; aliases: string[] }[];
  /** By row of the source: a class's name, or "junk" or "skip". */
  decided: Record<number, string>;
}

const N = 12;
let revision = 0;
let sources = 0;

class FakeServer {
  source = `source ${++sources}`;
  /** The rows of the source that are encoded. */
  ready = [...Array(N).keys()];
  state: State = {
    classes: ["fox", "owl"].map((name, id) => ({ id, name, aliases: [] })),
    decided: {},
  };
  /** Each pool sample is predicted to be of this class, by its row in the source. */
  predict = (row: number) => row % 2;
  /** The message with which edits are refused. */
  refusal?: string;
  /** While it is set, edits are saved but not fitted. */
  #held?: { revision: number; state: State };
  #undo: { step: number; before: State }[] = [];

  get samples() {
    return `${this.source}: ${this.ready}`;
  }

  holdFit() {
    this.#held = { revision, state: structuredClone(this.state) };
  }

  finishFit() {
    this.#held = undefined;
  }

  get #fit() {
    return this.#held ?? { revision, state: this.state };
  }

  change(edit: (state: State) => unknown = () => {}) {
    this.#undo.push({ step: ++revision + 1, before: structuredClone(this.state) });
    edit(this.state);
    return { summary: "Edited", saved: true, effect: { changed: 0 }, revision, step: revision + 1 };
  }

  async answer(request: Request): Promise<Response> {
    const route = new URL(request.url).pathname.replace("/api/", "");
    const body = request.method === "POST" ? JSON.parse((await request.text()) || "{}") : {};
    const counted = request.headers.get("X-Anyshot-Samples");
    const refuse = (status: number, detail: string) => Response.json({ detail }, { status });
    const done = (outcome: object) => {
      const atOnce = request.headers.get("X-Anyshot-Wait") === "saved";
      return Response.json(atOnce ? { ...outcome, effect: null } : outcome);
    };
    const fit = this.#fit;
    const decide = (verdict: string) =>
      this.refusal
        ? refuse(400, this.refusal)
        : done(
            this.change(({ decided }) => {
              for (const row of body.rows) decided[this.ready[row]] = verdict;
            }),
          );

    if (route === "status") {
      const revisions = { saved: revision, revision: fit.revision, predicted: fit.revision };
      return Response.json({ samples: this.samples, ...revisions, changed: 3, jobs: [] });
    }
    if (route === "catch-up") {
      await new Promise((resume) => setTimeout(resume, this.#held ? 10 : 0));
      return new Response(null, { status: 204 });
    }
    if (counted !== this.samples) return refuse(409, "The samples have changed.");
    switch (route) {
      case "overview":
        return Response.json({
          revision: fit.revision,
          predicted_revision: fit.revision,
          encoded: this.ready.length,
          step: this.#undo.at(-1)?.step ?? 1,
          classes: this.state.classes.map((own) => ({ ...own, spoken: own.name, taught_by: [] })),
        });
      case "predictions":
        return this.#predictions();
      case "source-rows":
        return raw([Int32Array.from(this.ready)], { "X-Anyshot-Source": this.source });
      case "find":
        return raw([Int32Array.from(body.text ? [] : this.ready.keys())]);
      case "samples":
        return Response.json(body.rows.map(this.sample));
      case "queue": {
        const open = [...this.ready.keys()].filter((row) => !fit.state.decided[this.ready[row]]);
        return Response.json(open.slice(0, body.n).map(this.sample));
      }
      case "labels":
        return decide(body.labels);
      case "undo": {
        const { step, before } = this.#undo.pop()!;
        this.state = before;
        return done({ summary: "Undid", saved: true, effect: {}, revision: ++revision, step });
      }
      default:
        return decide(route);
    }
  }

  sample = (row: number): Sample => {
    const id = this.ready[row];
    const likeliest = [{ label: this.state.classes[this.predict(id)].name, probability: 1 }];
    const said = { label: null, answers: {}, junk: false, predicted: [likeliest[0].label] };
    return { row, id: `${id}`, text: null, confidence: 1, likeliest, ...said };
  };

  #predictions() {
    const { classes, decided } = this.#fit.state;
    const given = this.ready.map((row) => classes.findIndex(({ name }) => name === decided[row]));
    const junk = this.ready.map((row) => decided[row] === "junk");
    const numbers = given.map((own, row) => (own < 0 ? this.predict(this.ready[row]) : own));
    return raw(
      [
        Int32Array.from(numbers, (own, row) => (junk[row] ? -1 : own)),
        Float32Array.from(this.ready, (row) => 1 - row / N),
        Uint8Array.from(given, (own, row) => (junk[row] ? 2 : Number(own >= 0))),
      ],
      {
        "X-Anyshot-Revision": `${this.#fit.revision}`,
        "X-Anyshot-Predicted": `${this.#fit.revision}`,
      },
    );
  }
}

function raw(arrays: { buffer: ArrayBuffer }[], headers = {}) {
  const bytes = Uint8Array.from(arrays.flatMap(({ buffer }) => [...new Uint8Array(buffer)]));
  return new Response(bytes, { headers: { ...headers, "Content-Length": `${bytes.length}` } });
}

export let server = new FakeServer();

export function restartServer() {
  server = new FakeServer();
}

globalThis.fetch = (request) => server.answer(request as Request);

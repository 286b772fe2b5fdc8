import createClient from "openapi-fetch";
import type { paths } from "./schema";

const token = new URLSearchParams(location.search).get("token") ?? "";
const base = new URL(".", location.href).href;

/** The server's refusal, in its own words. The status is 0 if it could not be reached. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** The step of another's edit, if the user has to agree to changing it. */
    readonly step?: number,
  ) {
    super(message);
  }
}

/** The order of samples that this page's row numbers refer to. The server refuses any other. */
export const numbering = { samples: "" };

/** The id of the class that a multi-label project is seen as, with the rest as a second class. */
export const viewing: { id?: number } = {};
export const CLASS_HEADER = "X-Anyshot-Class";

/** Who asks, and from which tab. Without a name, the server takes its default. */
export const asker = { name: "", tab: "" };

/** The typed API. A call that fails throws an `ApiError`. */
export const api = createClient<paths>({
  baseUrl: base,
  // No edit waits for the whole pool to be predicted: `project` follows that.
  headers: { "X-Anyshot-Token": token, "X-Anyshot-Wait": "fitted" },
});

api.use({
  onRequest({ request }) {
    const name = "X-Anyshot-Samples";
    if (numbering.samples && !request.headers.has(name))
      request.headers.set(name, numbering.samples);
    request.headers.set("X-Anyshot-By", encodeURIComponent(asker.name));
    request.headers.set("X-Anyshot-Tab", asker.tab);
    // A request's own header stands, and an empty one asks for the whole project.
    const id = request.headers.get(CLASS_HEADER) ?? String(viewing.id ?? "");
    if (id) request.headers.set(CLASS_HEADER, id);
    else request.headers.delete(CLASS_HEADER);
  },
  async onResponse({ response }) {
    // The client reads an empty body as no answer, but an array with nothing in it is one.
    if (response.status === 200 && response.headers.get("Content-Length") === "0") {
      const headers = new Headers(response.headers);
      headers.delete("Content-Length");
      return new Response(null, { headers });
    }
    if (response.ok) return;
    const body = await response.json().catch(() => ({}));
    const unexpected = `The server failed (${response.status}). Its terminal says why.`;
    throw new ApiError(body.detail ?? unexpected, response.status, body.step);
  },
  onError: () => new ApiError("The server cannot be reached.", 0),
});

export type Answer<T> = Promise<{ data?: T; response: Response }>;

export async function body<T>(answer: Answer<T>): Promise<T> {
  return (await answer).data!;
}

/** Options for an edit that is answered once it is saved, or a question that the last fit answers. */
export const AT_ONCE = { headers: { "X-Anyshot-Wait": "saved" } };

/** Options for a route that answers with raw arrays, and for one that answers with a file. */
export const RAW = { parseAs: "arrayBuffer" } as const;
export const FILE = { parseAs: "blob" } as const;

/** Options for a route that takes a file as its body. */
export const uploading = (file: File) => ({
  headers: { "Content-Type": "application/octet-stream" },
  body: file as never,
  bodySerializer: () => file,
});

/** The size of an image that is shown on its own. */
export const LARGE_IMAGE = 1024;

/** The address of a sample's image, at most `size` pixels a side. */
export function imageUrl(row: number, size = 192): string {
  const query = new URLSearchParams({ size: String(size), samples: numbering.samples, token });
  return `${base}api/samples/${row}/image?${query}`;
}

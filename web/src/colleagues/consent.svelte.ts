import { ApiError, type Answer } from "../api/client";
import type { Outcome } from "../api/schema";

/** The user has chosen to leave another's edit as it is. */
export class Declined extends Error {}

interface Question {
  verb: string;
  /** The server's words on whose edit it is. */
  text: string;
  answer: (agreed: boolean) => void;
}

class Consent {
  asking = $state.raw<Question>();

  /** Undo, redo or restore. If that would change an edit of someone else's, ask the user first. */
  async request(
    verb: string,
    send: (params: { query: { confirm?: number } }) => Answer<Outcome>,
    confirm?: number,
  ): Answer<Outcome> {
    try {
      return await send({ query: { confirm } });
    } catch (error) {
      if (!(error instanceof ApiError) || error.step === undefined) throw error;
      const agreed = await new Promise((answer) => {
        this.asking = { verb, text: error.message, answer };
      });
      this.asking = undefined;
      if (!agreed) throw new Declined();
      return this.request(verb, send, error.step);
    }
  }
}

export const consent = new Consent();

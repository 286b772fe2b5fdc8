import type { AttributeReading } from "../../api/schema";
import { signed } from "../words";

export const RELIABILITY = {
  reliable: "var(--good)",
  unreliable: "var(--bad)",
  unclear: "var(--muted)",
};

const MEANINGS = {
  reliable: "That is more than chance, so it should hold for other classes too.",
  unreliable: "That is weak. Reword the attribute, answer it on a few samples, or turn it down.",
  unclear: "Too few classes have shots to tell whether that holds for others.",
};

export function agreementInWords({ agreement, reliability }: AttributeReading) {
  if (agreement === null || !reliability) return undefined;
  const figure = `On your shots, what is seen of it correlates with the table at ${signed(agreement)}.`;
  return `${figure} ${MEANINGS[reliability]}`;
}

import type { Audit } from "../api/schema";

/** An audit's accuracy, or with several labels its micro-F1, and the ends of its interval. */
export function headline({ accuracy, f1 }: Audit) {
  const { low, high } = f1 ?? accuracy;
  return { value: f1?.micro ?? accuracy.right / accuracy.of, low, high };
}

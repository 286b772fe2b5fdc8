/** In a multi-label project a label is a set of classes, which the server writes as "a|b". */

export const NO_CLASS = "none of these";

export const classesIn = (label: string): string[] => (label === NO_CLASS ? [] : label.split("|"));

export const labelOf = (names: readonly string[]): string => names.join("|") || NO_CLASS;

export const toggled = (names: readonly string[], name: string): string[] =>
  names.includes(name) ? names.filter((other) => other !== name) : [...names, name];

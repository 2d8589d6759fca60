import type { ChangeKind } from "./kind.ts";

export const SKILLS: ChangeKind = {
  key: "skills.include_instructions",
  isSetting: true,
  takes: "true or false",
  values: ["false"],
  rules(value) {
    if (value === "false") return { keeps: ({ kind, tokens }) => (kind === "skills" ? 0 : tokens) };
    return value === "true" ? {} : null;
  },
  title: (value) => (value === "false" ? "Leave out the list of skills" : "Keep the list of skills"),
  givesUp: "the model's own choice of a skill, so you have to name it",
  refetchIsMeasured: false,
};

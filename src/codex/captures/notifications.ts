import type { NoticeContent } from "../../model/notice.ts";
import type { Time } from "../../model/source.ts";
import type { TurnStatus } from "../../model/turn.ts";
import type { Usage } from "../../model/usage.ts";
import { asObject, asString, asStrings, asTime, type JsonObject } from "../json.ts";
import { appServerUsage } from "../usage.ts";

type Body =
  | { kind: "notice"; notice: NoticeContent }
  | { kind: "text" }
  | { kind: "usage"; total: Usage; last: Usage }
  /** The turn has begun, and has not yet sent its first request for the prompt. */
  | { kind: "start" }
  | { kind: "end"; status: TurnStatus }
  | { kind: "item" };

/** What the app server tells its clients about a turn. Codex 0.144 gives no time. */
export type TurnNotification = Body & { threadId: string; turnId: string; at: Time };

function bodyOf(method: string, params: JsonObject): Body | null {
  switch (method) {
    case "model/safetyBuffering/updated": {
      const lists = { useCases: asStrings(params.useCases) ?? [], reasons: asStrings(params.reasons) ?? [] };
      const models = {
        model: asString(params.model),
        fasterModel: asString(params.fasterModel),
        fasterModelFrom: null,
      };
      return { kind: "notice", notice: { ...lists, ...models } };
    }
    case "item/agentMessage/delta":
      return { kind: "text" };
    case "thread/tokenUsage/updated": {
      const total = appServerUsage(asObject(params.tokenUsage).total);
      const last = appServerUsage(asObject(params.tokenUsage).last);
      return total && last && { kind: "usage", total, last };
    }
    case "turn/started":
      return { kind: "start" };
    case "turn/completed": {
      const { status } = asObject(params.turn);
      return { kind: "end", status: status === "failed" || status === "interrupted" ? status : "completed" };
    }
    default:
      return method.startsWith("item/") ? { kind: "item" } : null;
  }
}

export function decodeNotification(message: JsonObject): TurnNotification | null {
  const params = asObject(message.params);
  const threadId = asString(params.threadId);
  const turnId = asString(params.turnId ?? asObject(params.turn).id);
  const body = bodyOf(asString(message.method) ?? "", params);
  return body && threadId && turnId ? { ...body, threadId, turnId, at: asTime(message.emittedAtMs) } : null;
}

/** Follows one turn's notices until the text that the user was waiting for. */
export class TextWait<Waiting> {
  private waiting: Waiting[] = [];
  private hasText = false;

  notice(notice: Waiting): void {
    if (!this.hasText) this.waiting.push(notice);
  }

  /** Gives the notices that came before this text, if it is the response's first. */
  text(): Waiting[] {
    this.hasText = true;
    return this.waiting.splice(0);
  }

  responseEnded(): void {
    this.waiting = [];
    this.hasText = false;
  }
}

import { Detail } from "../../../model/events.ts";
import type { JsonObject } from "../../json.ts";
import { decodeCall as call } from "./call.ts";
import { decodeResult as result } from "./result.ts";

export { CONTENT_CHARACTERS, callText } from "./call.ts";
export const decodeCall = (item: JsonObject, content: boolean) =>
  call(item, { detail: Detail.tools, content }) as NonNullable<ReturnType<typeof call>>;
export const decodeResult = (item: JsonObject, text: string, content: boolean) =>
  result(item, text, { detail: Detail.tools, content });

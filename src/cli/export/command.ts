import { type Command, Option } from "commander";
import { deliveryOptions } from "../delivery.ts";
import { type Action, addOptions, examples, flags, sessionOptions } from "../options.ts";
import { SESSIONS, selectorOptions } from "../selector.ts";

export function defineExport(program: Command, action: Action): void {
  addOptions(
    program.command("export"),
    ...selectorOptions(),
    ...deliveryOptions(),
    new Option("--out <file>", "write OTLP JSON lines to a file, or - for standard output").conflicts([
      "endpoint",
      "protocol",
      "header",
      "timeout",
      "uiUrl",
      "again",
    ]),
    new Option("--trace-per <unit>", "what one trace holds").choices(["turn", "session"]).default("turn"),
    new Option("--shift-to <time>", "move the session so that it ends now, or at an ISO time"),
    new Option("--traceparent <value>", "nest the turns under this W3C trace context"),
    new Option("--ui-url <url>", "Jaeger's address, or a URL with {traceId} in it, for the links"),
    flags.content(),
    ...sessionOptions(),
  )
    .description("send the spans to Jaeger, Tempo or any OTLP/HTTP receiver")
    .argument("[session...]", SESSIONS)
    .addHelpText(
      "after",
      examples(
        "inspect export                       to Jaeger on this machine",
        "inspect export --since 7d            what is new of the last week",
        "inspect export --shift-to now        an old session, where search finds it",
        "inspect export --endpoint tempo:4318 --header X-Scope-OrgID=team",
        "inspect export --out spans.jsonl",
      ),
    )
    .action(action(() => import("./run.ts")));
}

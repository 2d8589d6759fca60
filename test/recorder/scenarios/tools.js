// MCP tools, the server's web search, parallel calls and images.
import fs from "node:fs";
import { crc32, deflateSync } from "node:zlib";
import { act, callTool, say, searchTools, sh } from "../mock/replies.js";
import { HOME, PROJECT } from "../sandbox.js";
import { chatTurn } from "./common.js";

// The sandbox may hide both the recorder and Node, so the server is copied into it and run by process 1's binary.
const SERVER_SOURCE = fs.readFileSync(new URL("../mock/mcp-server.js", import.meta.url));
const SERVER = `${HOME}/mcp-server.mjs`;
const SHOP = {
  "mcp_servers.shop.command": "/proc/1/exe",
  "mcp_servers.shop.args": [SERVER],
  "mcp_servers.shop.required": true,
};

function startWithShop(s) {
  fs.writeFileSync(SERVER, SERVER_SOURCE);
  return s.start();
}

const script = (source) => callTool("exec", source);

/** Writes a black and white chequerboard of 1024 by 1024 pixels into the project. Returns its path. */
function writePng(name, square) {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return [uint32(data.length), body, uint32(crc32(body))];
  };
  const isWhite = (x, y) => (Math.floor(x / square) + Math.floor(y / square)) % 2 === 0;
  const row = (_, y) => Buffer.from([0, ...Array.from({ length: 128 }, (_, byte) => (isWhite(byte * 8, y) ? 255 : 0))]);
  fs.writeFileSync(
    `${PROJECT}/${name}`,
    Buffer.concat([
      Buffer.from("89504e470d0a1a0a", "hex"),
      ...chunk("IHDR", Buffer.concat([uint32(1024), uint32(1024), Buffer.from([1, 0, 0, 0, 0])])),
      ...chunk("IDAT", deflateSync(Buffer.concat(Array.from({ length: 1024 }, row)))),
      ...chunk("IEND", Buffer.alloc(0)),
    ]),
  );
  return `${PROJECT}/${name}`;
}

const images = (view) => async (s) => {
  const t = await s.start();
  await s.turn(t, "What is in this picture?", [say("A chequerboard.", { thought: "Looking" })], {
    image: writePng("sketch.png", 128),
  });
  await s.turn(t, "Compare it with logo.png.", [
    act("Opening the logo", view(writePng("logo.png", 64))),
    say("The logo has smaller squares."),
  ]);
  await s.compact(t);
  await chatTurn(s, t);
};

export const tools = {
  "mcp-and-search": {
    description:
      "On a model that calls tools directly: an MCP call and an MCP tool error (turn 1), a web search (turn 2), a slow shell call and an MCP call in parallel (turn 3).",
    since: "0.125",
    settings: { model: "gpt-5.5", config: SHOP },
    async run(s) {
      const t = await startWithShop(s);
      const priceOf = (item) => callTool("price_of", { item });
      await s.turn(t, "What do apples and pears cost?", [
        ...(s.version.atLeast("0.144") ? [act("Looking for the shop tools", searchTools("shop price_of"))] : []),
        act("Asking about apples", priceOf("apple")),
        act("Asking about pears", priceOf("pear")),
        say("Apples cost 250 cents; the shop has no pears."),
      ]);
      await s.turn(t, "Search the web for how to round discounts.", [
        say("Round half up, once.", { thought: "Searching", searches: ["rounding percentage discounts"] }),
      ]);
      await s.turn(t, "Run the tests and check the price.", [
        act("Doing both at once", [sh("sleep 0.5; sh test.sh"), priceOf("apple")]),
        say("One test fails; the price stands."),
      ]);
    },
  },
  "mcp-from-scripts": {
    description:
      "On the default model, which calls tools from scripts: an MCP call and an MCP tool error (turn 1), a slow shell call and an MCP call at once in one script (turn 2).",
    since: "0.144",
    settings: { config: SHOP },
    async run(s) {
      const t = await startWithShop(s);
      const priceOf = (item) => `tools.mcp__shop__price_of({ item: "${item}" })`;
      await s.turn(t, "What do apples and pears cost?", [
        act("Asking about apples", script(`text(await ${priceOf("apple")});`)),
        act("Asking about pears", script(`text(await ${priceOf("pear")});`)),
        say("Apples cost 250 cents; the shop has no pears."),
      ]);
      await s.turn(t, "Run the tests and check the price.", [
        act(
          "Doing both at once",
          script(
            `text(await Promise.all([tools.exec_command({ cmd: "sleep 0.5; sh test.sh" }), ${priceOf("apple")}]));`,
          ),
        ),
        say("One test fails; the price stands."),
      ]);
    },
  },
  images: {
    description: "A user message with an image, view_image from a script, a manual remote compaction, a turn.",
    since: "0.144",
    settings: { provider: "openai" },
    run: images((path) => script(`image(await tools.view_image({ path: "${path}" }));`)),
  },
  "images-direct-local": {
    description: "A user message with an image, view_image called directly, a manual local compaction, a turn.",
    since: "0.144",
    settings: { model: "gpt-5.5" },
    run: images((path) => callTool("view_image", { path })),
  },
};

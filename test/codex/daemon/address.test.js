import { expect, test } from "vitest";
import { isReachable, parseAddress } from "../../../src/codex/daemon/address.ts";

test.each([
  ["unix://", { socketPath: "/home/app-server-control/app-server-control.sock" }],
  ["unix:///run/codex.sock", { socketPath: "/run/codex.sock" }],
  ["ws://127.0.0.1:4500", { url: "ws://127.0.0.1:4500" }],
  ["http://127.0.0.1:4500", null],
  ["ws://", null],
])("the address %s", (text, address) => {
  expect(parseAddress(text, "/home")).toEqual(address);
});

test("on Windows only a WebSocket address can be reached", () => {
  const reachable = (platform) => [{ socketPath: "x" }, { url: "ws://x" }].map((one) => isReachable(one, platform));
  expect([reachable("win32"), reachable("darwin")]).toEqual([
    [false, true],
    [true, true],
  ]);
});

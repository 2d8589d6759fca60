// Just enough of a realtime WebSocket for Codex to open a voice session and close it again. It bills nothing.
import { createHash } from "node:crypto";

const WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

export function acceptRealtime({ headers }, socket) {
  const accept = createHash("sha1")
    .update(headers["sec-websocket-key"] + WEBSOCKET_GUID)
    .digest("base64");
  socket.write(
    `HTTP/1.1 101 Switching Protocols\r\nupgrade: websocket\r\nconnection: Upgrade\r\nsec-websocket-accept: ${accept}\r\n\r\n`,
  );
  socket.once("data", () => {
    const event = Buffer.from(
      JSON.stringify({ type: "session.updated", session: { id: "sess_mock", instructions: "Be brief." } }),
    );
    socket.write(Buffer.concat([Buffer.from([0x81, event.length]), event]));
  });
  socket.on("end", () => socket.end());
}

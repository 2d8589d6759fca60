const PROTOCOLS = ["http/json", "http/protobuf"] as const;

export type Protocol = (typeof PROTOCOLS)[number];

export const protocolNamed = (name: string): Protocol | undefined =>
  PROTOCOLS.find((protocol) => protocol === name.toLowerCase());

/** What to tell someone who asked for another protocol. */
export const protocolAdvice = (name: string): string =>
  name.toLowerCase() === "grpc"
    ? "gRPC is not supported. Use http/protobuf with the receiver's HTTP port, which is usually 4318."
    : "Use http/json or http/protobuf.";

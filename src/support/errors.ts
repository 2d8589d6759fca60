/** The job cannot be done with what the user gave. The message is complete and is shown without a stack trace. */
export class InspectError extends Error {
  override name = "InspectError";
}

const SYSTEM_REASONS: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EACCES: "permission denied",
  EISDIR: "it is a folder",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file would be larger than the system allows",
  ELOOP: "its links lead in a circle",
  EROFS: "the file system is read-only",
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export const errorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Words a file system error for the user. Any other error is returned as it is. */
export function fileError(action: "read" | "write", path: string, error: unknown): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  return new InspectError(`cannot ${action} ${path}: ${SYSTEM_REASONS[errorCode(error) ?? ""] ?? error.message}`);
}

/** The word that was given as a session names no file and no thread. It may be a mistyped command. */
export class UnknownSessionError extends InspectError {}

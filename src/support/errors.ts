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
  EMFILE: "too many files are open; raise the limit with ulimit -n",
  EBUSY: "another program is using it",
  EROFS: "the file system is read-only",
};

export function errorCode(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return "code" in error ? String(error.code) : errorCode(error.cause);
}

export const errorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Why the system refused something, in the user's words. Undefined for any other error. */
export const systemReason = (error: unknown): string | undefined => SYSTEM_REASONS[errorCode(error) ?? ""];

/** Words a file system error for the user. Any other error is returned as it is. */
export function fileError(action: "read" | "write", path: string, error: unknown): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  return new InspectError(`cannot ${action} ${path}: ${systemReason(error) ?? error.message}`, { cause: error });
}

/** The word that was given as a session names no file and no thread. It may be a mistyped command. */
export class UnknownSessionError extends InspectError {}

import type { ObserverThread } from "./thread.ts";

/** A suspended process cannot unsubscribe, so Ctrl-Z disconnects first. Gives the function that undoes this. */
export function detachWhileSuspended(observer: ObserverThread): () => void {
  async function suspend(): Promise<void> {
    await observer.tell({ to: "detach" });
    process.kill(process.pid, "SIGSTOP");
  }
  const resume = () => observer.tell({ to: "attach" });
  process.on("SIGTSTP", suspend).on("SIGCONT", resume);
  return () => process.off("SIGTSTP", suspend).off("SIGCONT", resume);
}

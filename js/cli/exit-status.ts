export const ExitStatus = { clean: 0, findings: 1, usage: 2 } as const;

/** Bad usage or unreadable input. It is printed without a stack trace. */
export class UsageError extends Error {
  override name = "UsageError";
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
